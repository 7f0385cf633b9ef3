//! Running out of memory at any step is an error, and leaks nothing.

use crate::headless::{Headless, HeadlessOptions};
use crate::tests::render::support::*;
use crate::{Camera, ErrorKind, Terrain};

#[test]
fn each_allocation_may_fail() {
    on_gpu(|context| {
        let terrain = Terrain::from_heights([2, 2], [1.0; 2], vec![0.0; 4]).unwrap();
        let attempt = || {
            let mut headless = Headless::new(
                context,
                &terrain,
                &HeadlessOptions { samples: 4, ..HeadlessOptions::new([8, 8]) },
            )?;
            headless.set_camera(Camera::look_at([0.5, 3.0, 0.5], [0.0; 3], 60.0)?);
            headless.draw_settled().map(drop)
        };
        let failures = (0..).take_while(|&successes| {
            context.gpu().fail_after(successes);
            let outcome = attempt();
            assert_eq!(context.gpu().allocated_bytes(), 0, "after {successes} steps");
            outcome.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::Device)).is_err()
        });
        assert!(failures.count() > 80);
    });
}
