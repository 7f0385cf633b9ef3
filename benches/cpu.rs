//! Selection on the CPU, and baking: `cargo bench`.

use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use orogen::tooling::generator::{Generator, Recipe};
use orogen::tooling::{
    BakeOptions, Criteria, MemorySource, Resident, RowSource, Selector, Viewpoint, bake_in_memory,
};
use orogen::{Camera, LodRule, Terrain};

const SIDE: u32 = 2049;
const SIZE_PX: [u32; 2] = [1920, 1080];

fn mountains() -> MemorySource {
    let mut generator = Generator::new(&Recipe::default(), [SIDE; 2], 0).unwrap();
    let mut heights_m = vec![0.0; (SIDE * SIDE) as usize];
    generator.read_rows(0, &mut heights_m).unwrap();
    MemorySource { grid: generator.grid().clone(), heights_m }
}

fn bake(source: &mut MemorySource) -> Terrain {
    bake_in_memory(source, &BakeOptions::default(), "mountains", &|_| {}).unwrap()
}

fn baking(criterion: &mut Criterion) {
    let (mut source, mut group) = (mountains(), criterion.benchmark_group("bake"));
    group.sample_size(10).throughput(Throughput::Elements(u64::from(SIDE * SIDE)));
    group.bench_function("2049", |bencher| bencher.iter(|| bake(&mut source)));
}

fn selection(criterion: &mut Criterion) {
    let terrain = bake(&mut mountains());
    let (resident, [east_m, top_m, south_m]) =
        (Resident::whole(&terrain).unwrap(), terrain.bounds_m()[1]);
    let camera =
        Camera::look_at([east_m / 8.0, top_m, south_m / 8.0], [east_m, 0.0, south_m], 60.0)
            .unwrap();
    let from = Viewpoint {
        lod_eye: camera.eye().into(),
        focal_px: camera.focal_px(SIZE_PX),
        frustum: Some(camera.frustum(SIZE_PX, 1.0)),
    };
    let (mut selector, mut group) = (Selector::default(), criterion.benchmark_group("select"));
    for max_px in [64.0, 8.0, 1.0] {
        let criteria = Criteria::new(&terrain, LodRule::Error(max_px), &from, u32::MAX);
        selector.select(&criteria, &resident);
        let patches = selector.patches().len();
        group.throughput(Throughput::Elements(patches as u64));
        group.bench_function(BenchmarkId::new("patches", patches), |bencher| {
            bencher.iter(|| selector.select(&criteria, &resident));
        });
    }
}

criterion_group!(benches, baking, selection);
criterion_main!(benches);
