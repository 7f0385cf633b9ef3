//! Places as people type them, and where they lie on a terrain.

use glam::DVec2;

use crate::{Earth, Error, Result, Terrain};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Axes {
    /// The terrain's own x and z.
    World,
    Degrees,
    /// Easting and northing in a projected source's system.
    Map,
}

const MAX_TEXT_BYTES: usize = 200;

/// The x and z of a place, which must be on the terrain.
pub fn locate(text: &str, axes: Axes, terrain: &Terrain) -> Result<DVec2> {
    let example = match axes {
        Axes::World => "x and z in metres, as in 12000, 8500",
        Axes::Degrees => "a latitude and a longitude, as in 42.66, 1.45 or 42°39'N 1°27'E",
        Axes::Map => "an easting and a northing, as in 512300, 4720150",
    };
    let typed = if axes == Axes::Degrees { degrees(text) } else { pair(text) };
    let typed = typed.ok_or_else(|| Error::setting(format!("give {example}")))?;
    let place_m = if axes == Axes::World { typed } else { on_terrain(typed, axes, terrain)? };
    let [[west_m, _, north_m], [east_m, _, south_m]] = terrain.bounds_m();
    let (low_m, high_m) = (DVec2::new(west_m, north_m), DVec2::new(east_m, south_m));
    let nearest_m = place_m.clamp(low_m, high_m);
    match nearest_m.distance(place_m) {
        off_m if off_m <= terrain.spacing_m()[1] => Ok(nearest_m),
        off_m => Err(Error::setting(format!(
            "{} lies {:.1} km off the terrain",
            text.trim(),
            off_m / 1e3
        ))),
    }
}

fn on_terrain(point: DVec2, axes: Axes, terrain: &Terrain) -> Result<DVec2> {
    if axes == Axes::Degrees {
        return Ok(Earth::of(terrain)?.position(point.y, point.x)?.into());
    }
    let unplaced = || Error::setting("this terrain does not say where on the Earth it lies");
    let map = terrain.description().grid.georeference.as_ref().ok_or_else(unplaced)?;
    Ok((point - DVec2::from(map.origin)) / DVec2::from(map.step) * DVec2::from(terrain.spacing_m()))
}

/// Numbers, and the letters among them. A comma between digits is a decimal one if something else parts
/// the numbers and none has a point.
fn words(text: &str) -> Option<Vec<String>> {
    let text = Some(text.trim()).filter(|it| it.len() <= MAX_TEXT_BYTES)?.to_uppercase();
    let has_decimal_commas = !text.contains('.') && text.contains([' ', ';', '\t', '/', '\u{a0}']);
    let (signs, mut spaced): (Vec<char>, _) = (text.chars().collect(), String::new());
    for (index, &sign) in signs.iter().enumerate() {
        let is_digit = |at: usize| signs.get(at).is_some_and(char::is_ascii_digit);
        match sign {
            ',' if has_decimal_commas && is_digit(index.wrapping_sub(1)) && is_digit(index + 1) => {
                spaced.push('.')
            }
            '0'..='9' | '.' | '-' | '+' => spaced.push(sign),
            '−' | '–' => spaced.push('-'),
            'A'..='Z' => spaced.extend([' ', sign, ' ']),
            _ => spaced.push(' '),
        }
    }
    Some(spaced.split_whitespace().map(Into::into).collect())
}

/// It may be labelled as the viewer shows it.
fn pair(text: &str) -> Option<DVec2> {
    let words = words(text)?;
    let numbers = words.iter().filter(|it| !["X", "Z", "E", "N", "M"].contains(&it.as_str()));
    let numbers: Vec<f64> = numbers.map(|it| it.parse().ok()).collect::<Option<_>>()?;
    let mut pair: [f64; 2] = numbers.try_into().ok()?;
    let at = |letter: &str| words.iter().position(|it| it == letter);
    if [("N", "E"), ("Z", "X")]
        .iter()
        .any(|&(late, early)| at(late).zip(at(early)).is_some_and(|it| it.0 < it.1))
    {
        pair.reverse();
    }
    Some(pair.into())
}

/// Longitude and latitude. The latitude is typed first, unless letters say otherwise.
pub fn degrees(text: &str) -> Option<DVec2> {
    let words = words(text)?;
    let is_letter = |word: &String| ["N", "S", "E", "W"].contains(&word.as_str());
    let middle = match words.iter().position(is_letter) {
        // With commas alone, four numbers may be two with decimals.
        None if words.len() > 2 && !text.contains([' ', '°']) => return None,
        None => words.len().is_multiple_of(2).then_some(words.len() / 2)?,
        Some(0) => 1 + words[1..].iter().position(is_letter)?,
        Some(end) => end + 1,
    };
    let angle = |words: &[String]| {
        let (letters, numbers): (Vec<_>, Vec<_>) = words.iter().partition(|it| is_letter(it));
        let parts: Vec<f64> = numbers.iter().map(|it| it.parse().ok()).collect::<Option<_>>()?;
        let (first, rest) =
            parts.split_first().filter(|_| parts.len() <= 3 && letters.len() <= 1)?;
        let letter = letters.first().and_then(|it| it.chars().next());
        let is_sound = rest.iter().all(|it| (0.0..60.0).contains(it))
            && parts[..rest.len()].iter().all(|it| it.fract() == 0.0)
            && !(letter.is_some() && first.is_sign_negative());
        let size =
            first.abs() + rest.iter().zip([60.0, 3600.0]).map(|(it, unit)| it / unit).sum::<f64>();
        is_sound.then(|| {
            (if matches!(letter, Some('S' | 'W')) { -size } else { size.copysign(*first) }, letter)
        })
    };
    let (latitude, longitude) = match [angle(&words[..middle])?, angle(&words[middle..])?] {
        [(first, None), (second, None)] | [(first, Some('N' | 'S')), (second, Some('E' | 'W'))] => {
            (first, second)
        }
        [(first, Some('E' | 'W')), (second, Some('N' | 'S'))] => (second, first),
        _ => return None,
    };
    (latitude.abs() <= 90.0 && longitude.abs() <= 360.0).then_some(DVec2::new(longitude, latitude))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::geo::keys::GeoKeys;
    use crate::open::{Heights, carry_on};
    use crate::terrain::grid::{Georeference, MemorySource};

    #[test]
    fn degrees_are_read_in_every_usual_spelling_and_doubtful_ones_are_refused() {
        for text in [
            "-33.25, -70.5",
            "-33.25,-70.5",
            " (−33.25 −70.5) ",
            "-33,25; -70,5",
            "-33,25, -70,5",
            "33.25000°S 70.50000°W",
            "33°15'S 70°30'W",
            "33° 15′ 0″ s, 70° 30′ 0″ w",
            "S33.25 W70.5",
            "70.5W 33.25S",
            "-33 15 -70 30",
        ] {
            assert_eq!(degrees(text), Some(DVec2::new(-70.5, -33.25)), "{text}");
        }
        for text in [
            "",
            "42.5",
            "42,5,1,5,",
            "91, 0",
            "1.5 2.5 3.5 4.5",
            "42N 1S",
            "42N 1",
            "-42S 1E",
            "42 70 1 5",
            "nan inf",
            "Zermatt",
        ] {
            assert_eq!(degrees(text), None, "{text}");
        }
    }

    #[test]
    fn a_place_is_found_on_a_projected_terrain_by_any_of_its_coordinates() {
        // In UTM zone 31 north, 3° east on the equator is at 500,000 and 0.
        let GeoKeys { directory: geo_keys, doubles: geo_doubles, text: geo_text } =
            GeoKeys::for_epsg(32631, false);
        let (origin, step) = ([499_900.0, 150.0], [100.0, -100.0]);
        let mut source = MemorySource::new([4, 4], [100.0; 2], vec![0.0; 16]);
        source.grid.georeference =
            Some(Georeference { origin, step, geographic: false, geo_keys, geo_doubles, geo_text });
        let terrain =
            Heights::new(Box::new(source), "map").bake(&Default::default(), carry_on).unwrap();
        for (text, axes) in [
            ("0, 3", Axes::Degrees),
            ("N 0  E 500000", Axes::Map),
            ("x 100.0  z 150.0", Axes::World),
        ] {
            assert!(
                locate(text, axes, &terrain).unwrap().distance(DVec2::new(100.0, 150.0)) < 0.01,
                "{text}"
            );
        }
        let error = locate("100, 5300", Axes::World, &terrain).unwrap_err();
        assert!(error.to_string().contains("5.0 km off"), "{error}");
    }
}
