//! Orthophotos: their bands, their masks and their place.

use glam::{DAffine2, DVec2};

use crate::formats::open_drape;
use crate::terrain::drape::{DrapeShape, Pixel};
use crate::tests::inputs::masks::{SIZE, fixture, is_masked};
use crate::tests::inputs::support::files::png;
use crate::tests::inputs::support::tiff::{Field, Tiff};
use crate::tests::inputs::support::{Folder, grid_of, read};

/// Over 21 × 19 cells of 10 m in UTM zone 33, whose north-west corner is 500000, 5200000.
fn draped(path: &std::path::Path) -> crate::Result<(DrapeShape, Vec<Pixel>)> {
    let (mut source, _) = open_drape(path, &read(&fixture("inner_mask.tif")).grid)?;
    let mut pixels = vec![[0; 4]; source.shape.size_px.iter().product::<u32>() as usize];
    (source.read_rows)(0, &mut pixels).map(|()| (source.shape, pixels))
}

#[test]
fn colours_are_the_first_three_bands_and_only_a_mask_hides_them() {
    for (name, has_mask) in
        [("photo_jpeg.tif", true), ("photo_grey_bands.tif", false), ("photo_infrared.tif", false)]
    {
        let expected = grid_of(SIZE, |x, y| match has_mask && is_masked(x, y) {
            true => [0; 4],
            false => [40 + 5 * x as u8, 30 + 6 * y as u8, 200, 255],
        });
        let (shape, pixels) = draped(&fixture(name)).unwrap();
        assert_eq!(shape.corners, [[-0.5; 2], [20.5, 18.5]]);
        let pairs = pixels.as_flattened().iter().zip(expected.as_flattened());
        assert!(pairs.map(|(got, wanted)| got.abs_diff(*wanted)).max().unwrap() < 8, "{name}");
    }
}

/// A black image with one white spot, which is 10 pixels east of its middle and lies at `spot`.
fn spotted(keys: &[[u16; 2]], spot: DVec2, pixel: f64, turn_deg: f64) -> Vec<u8> {
    let to_map = DAffine2::from_translation(spot)
        * DAffine2::from_angle(turn_deg.to_radians())
        * DAffine2::from_scale(DVec2::new(pixel, -pixel))
        * DAffine2::from_translation(DVec2::new(-40.0, -30.0));
    let [a, d, b, e, x, y] = to_map.to_cols_array();
    let matrix = [[a, b, 0.0, x], [d, e, 0.0, y], [0.0; 4], [0.0, 0.0, 0.0, 1.0]].concat();
    let is_spot = |x, y| (39..=40).contains(&x) && (29..=30).contains(&y);
    Tiff { sample: (1, 1), ..Tiff::new([60; 2]) }
        .placed([0.0; 2], 0.0, keys)
        .with(34264, Field::Doubles(matrix))
        .bytes(&grid_of([60; 2], |x, y| if is_spot(x, y) { 255.0 } else { 0.0 }))
}

#[test]
fn a_photo_that_is_turned_or_in_another_system_lands_on_its_place() {
    // One point, as PROJ gives it in each system. It is the terrain's sample 10, 9.
    let cases: [(&[[u16; 2]], _, _, _); 4] = [
        (&[[1024, 1], [3072, 32633]], [500_105.0, 5_199_905.0], 3.0, 35.0),
        (&[[1024, 2], [2048, 4326]], [15.001_379_9, 46.952_674_3], 3e-5, 0.0),
        (&[[1024, 1], [3072, 32632]], [956_604.0, 5_217_411.6], 3.0, 0.0),
        (&[[1024, 1], [3072, 31287]], [526_984.1, 340_585.8], 3.0, 0.0),
    ];
    for (keys, spot, pixel, turn_deg) in cases {
        let bytes = spotted(keys, spot.into(), pixel, turn_deg);
        let (shape, pixels) = draped(&Folder::new().write("a.tif", bytes)).unwrap();
        let places = grid_of(shape.size_px, |x, y| DVec2::new(x.into(), y.into()) + 0.5);
        let weights = || pixels.iter().map(|pixel| f64::from(pixel[0]));
        let sum: DVec2 = places.iter().zip(weights()).map(|(place, weight)| place * weight).sum();
        let sample = DVec2::from(shape.corners[0])
            + sum / weights().sum::<f64>() * DVec2::from(shape.pixel_span());
        assert!(sample.distance(DVec2::new(10.0, 9.0)) < 0.2, "{keys:?}: {sample}");
    }
}

#[test]
fn a_photo_that_cannot_be_placed_is_refused_by_name() {
    let folder = Folder::new();
    let refusal = |code, spot: [f64; 2]| {
        let bytes = spotted(&[[1024, 1], [3072, code]], spot.into(), 3.0, 0.0);
        draped(&folder.write("a.tif", bytes)).err().unwrap().to_string()
    };
    let message = refusal(26712, [500_105.0, 5_199_905.0]);
    assert!(message.contains("EPSG:26712") && message.contains("-t_srs EPSG:32633"), "{message}");
    assert!(refusal(32633, [4e5, 5e6]).contains("does not overlap"));
}

#[test]
fn no_data_beside_a_picture_hides_only_pixels_that_have_it_in_every_band() {
    let folder = Folder::new();
    let colours = [[255, 255, 255], [0, 0, 255], [255, 255, 0], [9, 9, 9]];
    let path =
        folder.write("a.png", png([2, 2], png::ColorType::Rgb, colours.as_flattened(), |_| {}));
    let band = r#"<PAMRasterBand band="1"><NoDataValue>255</NoDataValue></PAMRasterBand>"#;
    folder.write("a.png.aux.xml", format!("<PAMDataset>{band}</PAMDataset>"));
    let alphas: Vec<_> = draped(&path).unwrap().1.iter().map(|pixel| pixel[3]).collect();
    assert_eq!(alphas, [0, 255, 255, 255]);
}
