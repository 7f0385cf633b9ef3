//! Reading, generating and exporting terrain.

mod ascii;
mod bounds;
mod curve;
mod damage;
mod engines;
mod export;
mod folders;
mod generator;
mod geotiff;
mod grids;
mod images;
mod landscape;
mod masks;
mod meshes;
mod mosaic;
mod photos;
mod raw;
mod reprojection;
mod scene;
mod support;
mod systems;
mod voids;
