//! When the shadow map is drawn, and when it is kept.

use crate::headless::Headless;
use crate::tests::gpu::on_gpu;
use crate::tests::objects::scenes::*;
use crate::{ObjectRule, Selection, Shading};

fn turn_sun(headless: &mut Headless) {
    let mut environment = *headless.renderer.environment();
    environment.sun_azimuth_degrees += 40.0;
    headless.renderer.set_environment(environment).unwrap();
}

/// One selection without shadows, by another rule.
fn interrupt(headless: &mut Headless) {
    change(headless, |settings| settings.shading = Shading::Plain);
    forget(headless);
    change(headless, |settings| settings.shading = Shading::Shadow);
}

/// One selection by another object view, which draws to the same map.
fn lend_map(headless: &mut Headless) {
    let (renderer, own) = headless.objects.as_mut().unwrap();
    let first = std::mem::replace(own, renderer.create_view(&headless.view, Some(64)).unwrap());
    headless.select().unwrap();
    headless.objects.as_mut().unwrap().1 = first;
}

#[test]
fn the_shadow_map_is_drawn_once_after_each_change() {
    on_gpu(|context| {
        let terrain = plain();
        let mut headless = stage(context, &terrain, scene(&baked(&town(&terrain, 12), &options())));
        change(&mut headless, |settings| settings.shading = Shading::Shadow);
        let changes: [fn(&mut Headless); 7] = [
            // The first frame has only the root's proxy, so the change is that the rest arrives.
            |it| {
                look(it, [200.0, 40.0, 260.0], [200.0, 0.0, 200.0]);
                assert_eq!(it.draw(0.0).unwrap().objects.originals, 0);
            },
            |it| look(it, [230.0, 40.0, 260.0], [200.0, 0.0, 200.0]),
            turn_sun,
            |it| set_rule(it, ObjectRule::Error(30.0)),
            |it| change(it, |settings| settings.selection = Selection::Cpu),
            interrupt,
            lend_map,
        ];
        for (number, apply) in changes.into_iter().enumerate() {
            apply(&mut headless);
            let [drawn, kept] = [(); 2].map(|()| shoot(&mut headless));
            assert!(drawn.stats.shadow_triangles > 0, "change {number}");
            assert_eq!(kept.stats.shadow_triangles, 0, "change {number}");
            assert_eq!([drawn.stats.draw_calls, kept.stats.draw_calls], [2, 1], "change {number}");
            assert!(drawn.colors == kept.colors, "change {number}");
        }
        change(&mut headless, |settings| settings.reuse_selection = false);
        assert!(shoot(&mut headless).stats.shadow_triangles > 0);
    });
}
