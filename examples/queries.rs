//! Heights, normals and rays, with no GPU: `cargo run --release --example queries -- INPUT`.

use orogen::Terrain;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let terrain = Terrain::open(std::env::args().nth(1).ok_or("give an elevation file")?)?;
    let [east, top, south] = terrain.bounds_m()[1];
    let (x, z) = (east / 2.0, south / 2.0);
    println!("height in the middle: {:?}", terrain.height_at(x, z)?);
    println!("normal in the middle: {:?}", terrain.normal_at(x, z)?);

    // Clones share their tiles, and any thread may ask.
    let ray =
        std::thread::spawn(move || terrain.raycast([0.0, top + 100.0, 0.0], [x, -top - 100.0, z]));
    println!("a ray from the north-west lands at: {:?}", ray.join().map_err(|_| "no answer")??);
    Ok(())
}
