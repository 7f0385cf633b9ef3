//! Rates of scattered queries on a large file, by turns: `cargo bench --bench queries -- F.orogen`.

use std::hint::black_box;
use std::time::Instant;

use orogen::{Ray, Result, Terrain};

const ROUNDS: usize = 3;
const TILE_CELLS: u32 = 128;

fn seconds<T>(work: impl FnOnce() -> Result<T>) -> Result<f64> {
    let start = Instant::now();
    black_box(work()?);
    Ok(start.elapsed().as_secs_f64())
}

fn main() -> Result<()> {
    let Some(path) = std::env::args().skip(1).find(|it| !it.starts_with('-')) else {
        println!("queries: name an .orogen file to time them");
        return Ok(());
    };
    let resident = Terrain::open(&path)?;
    let ([east_m, top_m, south_m], mut random) =
        (resident.bounds_m()[1], fastrand::Rng::with_seed(1));
    let points: Vec<_> =
        (0..1_000_000).map(|_| [east_m, south_m].map(|it| it * random.f64())).collect();
    // From the height of the summits, in any direction, 3 to 45 degrees down.
    let ray = |&[x, z]: &[f64; 2]| {
        let (east, south) = (std::f64::consts::TAU * random.f64()).sin_cos();
        Ray::new([x, top_m, z], [east, -0.05 - 0.95 * random.f64(), south], f64::INFINITY)
    };
    let rays: Vec<_> = points[..100_000].iter().map(ray).collect();
    let [columns, rows] = [0, 1].map(|axis| {
        let lines = (0..resident.size()[axis] - 1).step_by(TILE_CELLS as usize);
        Vec::from_iter(lines.map(|line| (f64::from(line) + 0.5) * resident.spacing_m()[axis]))
    });
    let each_tile: Vec<_> =
        rows.iter().flat_map(|&z| columns.iter().map(move |&x| [x, z])).collect();
    resident.set_cache_mib(u32::MAX);
    resident.heights_at(&each_tile)?;
    resident.hits(&rays)?;

    let heights = |terrain: &Terrain, count: usize| {
        seconds(|| {
            points[..count]
                .iter()
                .try_for_each(|&[x, z]| terrain.height_at(x, z).map(|it| _ = black_box(it)))
        })
        .map(|it| count as f64 / it)
    };
    let hits = |terrain: &Terrain, count: usize| {
        seconds(|| {
            rays[..count].iter().try_for_each(|&ray| terrain.hit(ray).map(|it| _ = black_box(it)))
        })
        .map(|it| count as f64 / it)
    };
    for _ in 0..ROUNDS {
        let cold = || Terrain::open(&path);
        let (tiles_s, batch_s) =
            (seconds(|| cold()?.heights_at(&each_tile))?, seconds(|| cold()?.heights_at(&points))?);
        println!(
            "each tile once {tiles_s:.2} s, a million heights {batch_s:.2} s: ratio {:.2}",
            batch_s / tiles_s
        );
        for (name, [scattered, held]) in [
            ("heights", [heights(&cold()?, 10_000)?, heights(&resident, points.len())?]),
            ("rays", [hits(&cold()?, 2_000)?, hits(&resident, rays.len())?]),
        ] {
            println!(
                "{name} a second on one thread: {scattered:.0} with the default cache, {held:.0} resident: ratio {:.0}",
                held / scattered
            );
        }
    }
    Ok(())
}
