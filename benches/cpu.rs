//! Baking and queries: `cargo bench`. `orogen bench --sweep` times selection.

use std::hint::black_box;

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use orogen::Terrain;

const SIDE: u32 = 2049;

/// Waves of ever shorter length, in whole metres.
fn heights_m() -> Vec<f32> {
    let height_m = |at: u32| {
        let [x, z] = [at % SIDE, at / SIDE].map(|line| line as f32);
        let wave = |length: f32| 4.0 * length * (x / length + length).sin() * (z / length).cos();
        [190.0, 61.0, 17.0, 5.0, 1.3].map(wave).iter().sum::<f32>().round()
    };
    (0..SIDE * SIDE).map(height_m).collect()
}

fn bake(heights_m: &[f32]) -> Terrain {
    Terrain::from_heights([SIDE; 2], [30.0; 2], heights_m.to_vec()).unwrap()
}

fn baking(criterion: &mut Criterion) {
    let heights_m = heights_m();
    let mut group = criterion.benchmark_group("bake");
    group.sample_size(10).throughput(Throughput::Elements(u64::from(SIDE * SIDE)));
    group.bench_function("2049", |bencher| bencher.iter(|| bake(&heights_m)));
}

fn queries(criterion: &mut Criterion) {
    let terrain = bake(&heights_m());
    criterion.bench_function("height", |it| it.iter(|| terrain.height_at(black_box(9e3), 2e4)));
    criterion.bench_function("ray", |it| {
        it.iter(|| terrain.raycast(black_box([0.0, 2e3, 0.0]), [1.0, -0.05, 0.8]));
    });
}

criterion_group!(benches, baking, queries);
criterion_main!(benches);
