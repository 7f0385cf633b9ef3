//! Baking, saving and colouring, as an embedder does them.

use std::error::Error as _;
use std::ops::ControlFlow;
use std::sync::Mutex;

use crate::tests::render::support::{SIZE_PX, color, on_gpu};
use crate::{
    BakeOptions, Camera, Drape, ErrorKind, Headless, HeadlessOptions, Heights, Picture, Terrain,
};

fn ramp() -> Heights {
    Heights::from_rows([200, 900], [10.0; 2], |row, heights_m| {
        heights_m.fill(row as f32);
        Ok(())
    })
}

#[test]
fn a_cancelled_bake_keeps_the_older_file_and_leaves_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.orogen");
    std::fs::write(&path, "older").unwrap();
    let shares = Mutex::new(Vec::new());
    let halfway = |share| {
        shares.lock().unwrap().push(share);
        if share > 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    let error = ramp().bake_to_file(&path, &BakeOptions::default(), halfway).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
    let shares = shares.into_inner().unwrap();
    assert!(shares.is_sorted() && shares.iter().filter(|&&share| share > 0.5).count() == 1);
    assert_eq!(std::fs::read(&path).unwrap(), b"older");
    assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_saved_terrain_keeps_its_heights_and_its_drape_which_has_north_at_the_top() {
    let go_on = |_| ControlFlow::Continue(());
    let bare = ramp().bake(&BakeOptions::default(), go_on).unwrap();
    let picture = Picture::new([1, 2], vec![[255, 0, 0, 255], [0, 0, 255, 255]]).unwrap();
    let drape = Some(Drape::from_picture(picture, &bare).unwrap());
    let draped = ramp().bake(&BakeOptions { drape, ..BakeOptions::default() }, go_on).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.orogen");
    let length = draped.exaggerated(3.0).unwrap().save(&path, go_on).unwrap();
    assert_eq!(length, std::fs::metadata(&path).unwrap().len());
    let saved = Terrain::open(&path).unwrap();
    assert_eq!(saved.height_at(500.0, 8005.0).unwrap(), Some(800.5));
    on_gpu(|context| {
        let mut headless = Headless::new(context, &saved, &HeadlessOptions::new(SIZE_PX)).unwrap();
        let [north, south] = [500.0, 8500.0].map(|z| {
            headless.set_camera(Camera::look_at([1e3, 1e3, z], [1e3, 0.0, z + 1.0], 20.0).unwrap());
            color(&mut headless)[0].map(u32::from)
        });
        assert!(north[0] > 2 * north[2] && south[2] > 2 * south[0], "{north:?} and {south:?}");
    });
}

#[test]
fn errors_carry_the_file_the_setting_the_limit_and_the_cause() {
    let missing = Terrain::open("no/such.orogen").unwrap_err();
    assert_eq!(missing.path(), Some("no/such.orogen".as_ref()));
    assert!(missing.source().is_some_and(|cause| cause.is::<std::io::Error>()));
    let terrain = Terrain::from_heights([2, 2], [1.0; 2], vec![0.0; 4]).unwrap();
    on_gpu(|context| {
        let mut options = HeadlessOptions::new(SIZE_PX);
        options.renderer.memory_budget_mib = Some(0);
        let error = Headless::new(context, &terrain, &options).err().unwrap();
        assert_eq!((error.setting_name(), error.limit()), (Some("memory_budget_mib"), Some(1.0)));
    });
}
