// Written by shaders/compiler.

pub const CAPTURE_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "capture.comp",
    code: include_bytes!("capture.comp.spv"),
    bindings: &[(2, 1), (14, 6), (15, 6), (19, 7), (20, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 35],
};
pub const EDGE_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "edge.frag",
    code: include_bytes!("edge.frag.spv"),
    bindings: &[(0, 1), (2, 1), (4, 1), (8, 1), (14, 6), (15, 6), (16, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 14, 25, 26, 27, 28, 30, 31, 32, 33, 35],
};
pub const EDGE_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "edge.vert",
    code: include_bytes!("edge.vert.spv"),
    bindings: &[(14, 6), (15, 6), (16, 6)],
    constants: &[9, 30, 31, 35],
};
pub const GATHER_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "gather.comp",
    code: include_bytes!("gather.comp.spv"),
    bindings: &[(1, 7), (5, 1), (14, 6), (17, 7), (18, 7), (19, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 15, 35],
};
pub const HORIZON_RAISE_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "horizon_raise.comp",
    code: include_bytes!("horizon_raise.comp.spv"),
    bindings: &[(1, 7), (2, 1), (5, 1), (13, 1), (14, 6), (17, 7), (18, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 15, 35],
};
pub const HORIZON_SWEEP_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "horizon_sweep.comp",
    code: include_bytes!("horizon_sweep.comp.spv"),
    bindings: &[(17, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 23, 35],
};
pub const LIGHT_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "light.comp",
    code: include_bytes!("light.comp.spv"),
    bindings: &[(0, 1), (2, 1), (4, 1), (5, 1), (7, 3), (47, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 35],
};
pub const LINE_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "line.frag",
    code: include_bytes!("line.frag.spv"),
    bindings: &[],
    constants: &[6],
};
pub const LINE_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "line.vert",
    code: include_bytes!("line.vert.spv"),
    bindings: &[(0, 1), (2, 1), (4, 1), (14, 6), (15, 6), (48, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 7, 9, 10, 30, 31, 32, 33, 35],
};
pub const MESH_CUT_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "mesh_cut.comp",
    code: include_bytes!("mesh_cut.comp.spv"),
    bindings: &[(14, 6), (17, 7), (24, 7), (25, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 35, 36],
};
pub const MESH_HORIZON_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "mesh_horizon.comp",
    code: include_bytes!("mesh_horizon.comp.spv"),
    bindings: &[(0, 1), (2, 1), (13, 1), (14, 6), (17, 7), (25, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 35, 36],
};
pub const MESH_KEPT_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "mesh_kept.comp",
    code: include_bytes!("mesh_kept.comp.spv"),
    bindings: &[(0, 1), (2, 1), (13, 1), (14, 6), (17, 7), (25, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 35, 36],
};
pub const MESH_REFINE_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "mesh_refine.comp",
    code: include_bytes!("mesh_refine.comp.spv"),
    bindings: &[(0, 1), (2, 1), (13, 1), (14, 6), (17, 7), (23, 7), (24, 7), (25, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 20, 21, 35, 36],
};
pub const MESH_SEED_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "mesh_seed.comp",
    code: include_bytes!("mesh_seed.comp.spv"),
    bindings: &[(0, 1), (2, 1), (13, 1), (14, 6), (17, 7), (23, 7), (24, 7), (25, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 35, 36],
};
pub const OBJECT_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "object.frag",
    code: include_bytes!("object.frag.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (6, 1), (8, 1), (14, 6), (15, 6), (16, 6), (21, 1), (22, 6), (34, 1)],
    constants: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 14, 16, 17, 24, 25, 26, 27, 28, 30, 31, 32, 33, 35],
};
pub const OBJECT_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "object.vert",
    code: include_bytes!("object.vert.spv"),
    bindings: &[(15, 6), (31, 1), (33, 1)],
    constants: &[35],
};
pub const OBJECT_EXPAND_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "object_expand.comp",
    code: include_bytes!("object_expand.comp.spv"),
    bindings: &[(14, 6), (17, 7), (27, 7), (28, 7), (29, 7), (30, 6), (31, 1), (32, 3)],
    constants: &[0, 1, 2, 3, 4, 5, 35],
};
pub const OBJECT_INDEX_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "object_index.comp",
    code: include_bytes!("object_index.comp.spv"),
    bindings: &[(27, 7), (30, 6), (31, 1), (32, 3), (35, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 35],
};
pub const OBJECT_SHADOW_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "object_shadow.frag",
    code: include_bytes!("object_shadow.frag.spv"),
    bindings: &[(34, 1)],
    constants: &[16, 17],
};
pub const OBJECT_SHADOW_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "object_shadow.vert",
    code: include_bytes!("object_shadow.vert.spv"),
    bindings: &[(22, 6), (31, 1), (33, 1)],
    constants: &[24],
};
pub const OBJECT_TRAVERSE_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "object_traverse.comp",
    code: include_bytes!("object_traverse.comp.spv"),
    bindings: &[(14, 6), (17, 7), (27, 7), (28, 7), (29, 7), (30, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 35],
};
pub const OVERLAY_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "overlay.frag",
    code: include_bytes!("overlay.frag.spv"),
    bindings: &[(36, 1)],
    constants: &[18],
};
pub const OVERLAY_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "overlay.vert",
    code: include_bytes!("overlay.vert.spv"),
    bindings: &[],
    constants: &[],
};
pub const PLANT_CARD_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_card.frag",
    code: include_bytes!("plant_card.frag.spv"),
    bindings: &[(16, 6), (39, 1), (44, 1)],
    constants: &[6, 9, 25, 26, 27, 30, 31, 35],
};
pub const PLANT_COUNT_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_count.comp",
    code: include_bytes!("plant_count.comp.spv"),
    bindings: &[(16, 6), (40, 7)],
    constants: &[9, 30, 31, 34, 35],
};
pub const PLANT_LIST_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_list.comp",
    code: include_bytes!("plant_list.comp.spv"),
    bindings: &[(16, 6), (40, 7), (41, 7), (42, 7)],
    constants: &[9, 30, 31, 34, 35],
};
pub const PLANT_MESH_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_mesh.vert",
    code: include_bytes!("plant_mesh.vert.spv"),
    bindings: &[(15, 6), (16, 6), (40, 7), (41, 7), (42, 7), (43, 1)],
    constants: &[9, 30, 31, 35],
};
pub const PLANT_PLACE_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_place.comp",
    code: include_bytes!("plant_place.comp.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (4, 1), (6, 1), (14, 6), (15, 6), (16, 6), (26, 1), (40, 7), (41, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 7, 9, 10, 25, 26, 27, 29, 30, 31, 32, 33, 34, 35],
};
pub const PLANT_PLOTS_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_plots.comp",
    code: include_bytes!("plant_plots.comp.spv"),
    bindings: &[(0, 1), (2, 1), (14, 6), (15, 6), (16, 6), (26, 1), (40, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 7, 9, 10, 30, 31, 32, 33, 34, 35],
};
pub const PLANT_SHADOW_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_shadow.frag",
    code: include_bytes!("plant_shadow.frag.spv"),
    bindings: &[(44, 1)],
    constants: &[9, 30, 31, 35],
};
pub const PLANT_SHADOW_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_shadow.vert",
    code: include_bytes!("plant_shadow.vert.spv"),
    bindings: &[(16, 6), (40, 7), (41, 7), (42, 7)],
    constants: &[9, 30, 31, 35],
};
pub const PLANT_SPRITE_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_sprite.frag",
    code: include_bytes!("plant_sprite.frag.spv"),
    bindings: &[(16, 6), (39, 1), (44, 1)],
    constants: &[6, 9, 25, 26, 27, 30, 31, 35],
};
pub const PLANT_SPRITE_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_sprite.vert",
    code: include_bytes!("plant_sprite.vert.spv"),
    bindings: &[(15, 6), (16, 6), (40, 7), (41, 7), (42, 7)],
    constants: &[9, 30, 31, 35],
};
pub const PLANT_TUFT_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "plant_tuft.vert",
    code: include_bytes!("plant_tuft.vert.spv"),
    bindings: &[(15, 6), (16, 6), (40, 7), (41, 7), (42, 7)],
    constants: &[9, 30, 31, 35],
};
pub const REFINE_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "refine.comp",
    code: include_bytes!("refine.comp.spv"),
    bindings: &[(0, 1), (1, 7), (14, 6), (17, 7), (18, 7)],
    constants: &[0, 1, 2, 3, 4, 5, 15, 35, 36],
};
pub const SKY_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "sky.frag",
    code: include_bytes!("sky.frag.spv"),
    bindings: &[(8, 1), (14, 6), (15, 6), (16, 6)],
    constants: &[6, 9, 14, 25, 26, 27, 28, 30, 31, 35],
};
pub const SKY_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "sky.vert",
    code: include_bytes!("sky.vert.spv"),
    bindings: &[(15, 6)],
    constants: &[35],
};
pub const STRETCH_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "stretch.frag",
    code: include_bytes!("stretch.frag.spv"),
    bindings: &[(37, 1)],
    constants: &[],
};
pub const STRETCH_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "stretch.vert",
    code: include_bytes!("stretch.vert.spv"),
    bindings: &[],
    constants: &[],
};
pub const STRIPS_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "strips.comp",
    code: include_bytes!("strips.comp.spv"),
    bindings: &[(26, 1), (38, 7)],
    constants: &[],
};
pub const STRIPS_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "strips.vert",
    code: include_bytes!("strips.vert.spv"),
    bindings: &[(26, 1), (38, 7)],
    constants: &[],
};
pub const TERRAIN_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain.vert",
    code: include_bytes!("terrain.vert.spv"),
    bindings: &[(0, 1), (2, 1), (14, 6), (15, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 8, 35],
};
pub const TERRAIN_ADAPTIVE_VERT: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_adaptive.vert",
    code: include_bytes!("terrain_adaptive.vert.spv"),
    bindings: &[(0, 1), (14, 6), (15, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 8, 35],
};
pub const TERRAIN_ANALYSIS_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_analysis.frag",
    code: include_bytes!("terrain_analysis.frag.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (4, 1), (6, 1), (14, 6), (15, 6), (16, 6), (21, 1), (22, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 22, 24, 30, 31, 32, 33, 35],
};
pub const TERRAIN_COARSE_COMP: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_coarse.comp",
    code: include_bytes!("terrain_coarse.comp.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (6, 1), (8, 1), (9, 1), (10, 1), (11, 1), (12, 1), (14, 6), (15, 6), (16, 6), (21, 1), (22, 6), (26, 1), (39, 1), (45, 3)],
    constants: &[0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 19, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 35],
};
pub const TERRAIN_DEFERRED_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_deferred.frag",
    code: include_bytes!("terrain_deferred.frag.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (6, 1), (8, 1), (9, 1), (10, 1), (11, 1), (12, 1), (14, 6), (15, 6), (16, 6), (21, 1), (22, 6), (26, 1), (39, 1)],
    constants: &[0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 19, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 35],
};
pub const TERRAIN_DEPTH_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_depth.frag",
    code: include_bytes!("terrain_depth.frag.spv"),
    bindings: &[(0, 1), (4, 1), (14, 6), (15, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 7, 9, 10, 22, 30, 31, 32, 33, 35],
};
pub const TERRAIN_LIT_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_lit.frag",
    code: include_bytes!("terrain_lit.frag.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (4, 1), (6, 1), (8, 1), (9, 1), (10, 1), (11, 1), (12, 1), (14, 6), (15, 6), (16, 6), (21, 1), (22, 6), (39, 1)],
    constants: &[0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 19, 22, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 35],
};
pub const TERRAIN_PLAIN_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_plain.frag",
    code: include_bytes!("terrain_plain.frag.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (4, 1), (6, 1), (14, 6), (15, 6), (16, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 22, 30, 31, 32, 33, 35],
};
pub const TERRAIN_SPREAD_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_spread.frag",
    code: include_bytes!("terrain_spread.frag.spv"),
    bindings: &[(26, 1), (46, 1)],
    constants: &[6],
};
pub const TERRAIN_SURFACE_FRAG: crate::gpu::Shader = crate::gpu::Shader {
    name: "terrain_surface.frag",
    code: include_bytes!("terrain_surface.frag.spv"),
    bindings: &[(0, 1), (2, 1), (3, 1), (4, 1), (6, 1), (9, 1), (10, 1), (11, 1), (12, 1), (14, 6), (15, 6), (16, 6)],
    constants: &[0, 1, 2, 3, 4, 5, 7, 9, 10, 11, 12, 13, 19, 22, 25, 26, 27, 29, 30, 31, 32, 33, 35],
};

pub mod slot {
    pub const PAGE_TABLE: crate::gpu::SampledSlot = crate::gpu::SampledSlot(0);
    pub const NODES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(1);
    pub const HEIGHT_ATLAS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(2);
    pub const SLOPE_ATLAS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(3);
    pub const MASK_ATLAS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(4);
    pub const BLOCK_ATLAS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(5);
    pub const LIGHT_ATLAS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(6);
    pub const LIGHT_IMAGE: crate::gpu::WrittenSlot = crate::gpu::WrittenSlot(7);
    pub const SKY_TABLE: crate::gpu::SampledSlot = crate::gpu::SampledSlot(8);
    pub const LAYER_TEXTURES: crate::gpu::SampledSlot = crate::gpu::SampledSlot(9);
    pub const SPLAT_MAP: crate::gpu::SampledSlot = crate::gpu::SampledSlot(10);
    pub const DRAPE_PAGES: crate::gpu::SampledSlot = crate::gpu::SampledSlot(11);
    pub const DRAPE_ATLAS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(12);
    pub const BOUNDS_ATLAS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(13);
    pub const SELECTION_BLOCK: crate::gpu::UniformSlot = crate::gpu::UniformSlot(14);
    pub const PROJECTION_BLOCK: crate::gpu::UniformSlot = crate::gpu::UniformSlot(15);
    pub const ENVIRONMENT_BLOCK: crate::gpu::UniformSlot = crate::gpu::UniformSlot(16);
    pub const WORK: crate::gpu::StorageSlot = crate::gpu::StorageSlot(17);
    pub const PATCH_LISTS: crate::gpu::StorageSlot = crate::gpu::StorageSlot(18);
    pub const DRAWN_PATCHES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(19);
    pub const CAPTURED: crate::gpu::StorageSlot = crate::gpu::StorageSlot(20);
    pub const OBJECT_SHADOW_MAP: crate::gpu::SampledSlot = crate::gpu::SampledSlot(21);
    pub const OBJECT_SHADOW_BLOCK: crate::gpu::UniformSlot = crate::gpu::UniformSlot(22);
    pub const SQUARES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(23);
    pub const MESH_VERTICES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(24);
    pub const MESH_INDICES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(25);
    pub const TERRAIN_DEPTH: crate::gpu::SampledSlot = crate::gpu::SampledSlot(26);
    pub const OBJECT_WORK: crate::gpu::StorageSlot = crate::gpu::StorageSlot(27);
    pub const OBJECT_NODES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(28);
    pub const OBJECT_TABLES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(29);
    pub const OBJECT_FRAME_BLOCK: crate::gpu::UniformSlot = crate::gpu::UniformSlot(30);
    pub const OBJECT_PAGES: crate::gpu::SampledSlot = crate::gpu::SampledSlot(31);
    pub const OBJECT_RECORDS: crate::gpu::WrittenSlot = crate::gpu::WrittenSlot(32);
    pub const OBJECT_RECORD_TEXELS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(33);
    pub const OBJECT_IMAGES: crate::gpu::SampledSlot = crate::gpu::SampledSlot(34);
    pub const OBJECT_INDICES: crate::gpu::StorageSlot = crate::gpu::StorageSlot(35);
    pub const FONT: crate::gpu::SampledSlot = crate::gpu::SampledSlot(36);
    pub const SCALED_PICTURE: crate::gpu::SampledSlot = crate::gpu::SampledSlot(37);
    pub const STRIPS: crate::gpu::StorageSlot = crate::gpu::StorageSlot(38);
    pub const PLANT_SHADOW_MAP: crate::gpu::SampledSlot = crate::gpu::SampledSlot(39);
    pub const PLANT_WORK: crate::gpu::StorageSlot = crate::gpu::StorageSlot(40);
    pub const PLANT_RECORDS: crate::gpu::StorageSlot = crate::gpu::StorageSlot(41);
    pub const PLANT_LISTS: crate::gpu::StorageSlot = crate::gpu::StorageSlot(42);
    pub const PLANT_CORNERS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(43);
    pub const PLANT_CARDS: crate::gpu::SampledSlot = crate::gpu::SampledSlot(44);
    pub const COARSE_COLOR_OUT: crate::gpu::WrittenSlot = crate::gpu::WrittenSlot(45);
    pub const COARSE_COLOR: crate::gpu::SampledSlot = crate::gpu::SampledSlot(46);
    pub const SUN_BLOCK: crate::gpu::UniformSlot = crate::gpu::UniformSlot(47);
    pub const LINE_POINTS: crate::gpu::StorageSlot = crate::gpu::StorageSlot(48);
}

pub mod constant {
    pub const PATCH_LOG2: crate::gpu::Constant = crate::gpu::Constant(0);
    pub const TILE_LOG2: crate::gpu::Constant = crate::gpu::Constant(1);
    pub const ATLAS_COLUMNS_LOG2: crate::gpu::Constant = crate::gpu::Constant(2);
    pub const PAGE_SPAN: crate::gpu::Constant = crate::gpu::Constant(3);
    pub const ROOT_LEVEL: crate::gpu::Constant = crate::gpu::Constant(4);
    pub const HAS_HOLES: crate::gpu::Constant = crate::gpu::Constant(5);
    pub const ENCODING: crate::gpu::Constant = crate::gpu::Constant(6);
    pub const WIREFRAME: crate::gpu::Constant = crate::gpu::Constant(7);
    pub const SHADING: crate::gpu::Constant = crate::gpu::Constant(8);
    pub const QUALITY: crate::gpu::Constant = crate::gpu::Constant(9);
    pub const CONTOURS: crate::gpu::Constant = crate::gpu::Constant(10);
    pub const HAS_BANDS: crate::gpu::Constant = crate::gpu::Constant(11);
    pub const LAYER_COUNT: crate::gpu::Constant = crate::gpu::Constant(12);
    pub const HAS_DRAPE: crate::gpu::Constant = crate::gpu::Constant(13);
    pub const HAS_WATER: crate::gpu::Constant = crate::gpu::Constant(14);
    pub const FAMILY_CAPACITY: crate::gpu::Constant = crate::gpu::Constant(15);
    pub const CUT_OUT: crate::gpu::Constant = crate::gpu::Constant(16);
    pub const TEXTURED: crate::gpu::Constant = crate::gpu::Constant(17);
    pub const TARGET_ENCODES: crate::gpu::Constant = crate::gpu::Constant(18);
    pub const DRAPE_PAGE_SPAN: crate::gpu::Constant = crate::gpu::Constant(19);
    pub const USES_HORIZON: crate::gpu::Constant = crate::gpu::Constant(20);
    pub const IS_FINEST: crate::gpu::Constant = crate::gpu::Constant(21);
    pub const IS_ADAPTIVE: crate::gpu::Constant = crate::gpu::Constant(22);
    pub const HAS_LEAKS: crate::gpu::Constant = crate::gpu::Constant(23);
    pub const HAS_OBJECTS: crate::gpu::Constant = crate::gpu::Constant(24);
    pub const HAS_CLOUDS: crate::gpu::Constant = crate::gpu::Constant(25);
    pub const IS_OVER_CLOUDS: crate::gpu::Constant = crate::gpu::Constant(26);
    pub const HAS_MIST: crate::gpu::Constant = crate::gpu::Constant(27);
    pub const IS_SUBMERGED: crate::gpu::Constant = crate::gpu::Constant(28);
    pub const IS_ARID: crate::gpu::Constant = crate::gpu::Constant(29);
    pub const IS_NIGHT: crate::gpu::Constant = crate::gpu::Constant(30);
    pub const HAS_NATURE: crate::gpu::Constant = crate::gpu::Constant(31);
    pub const BROAD_LEVEL: crate::gpu::Constant = crate::gpu::Constant(32);
    pub const SHORT_LEVELS: crate::gpu::Constant = crate::gpu::Constant(33);
    pub const HAS_TERRAIN_DEPTH: crate::gpu::Constant = crate::gpu::Constant(34);
    pub const EARTH: crate::gpu::Constant = crate::gpu::Constant(35);
    pub const BULGE: crate::gpu::Constant = crate::gpu::Constant(36);
}

#[cfg(test)]
const STRUCTS: &[(&str, &[(&str, usize)])] = &[
    ("Batch", &[("first_patch", 0), ("patch_count", 4)]),
    ("Bend", &[("fit", 0), ("inverse_fit", 80), ("curvature_per_m", 160), ("lift_per_m", 172), ("spread_per_m", 176), ("most_scale", 184), ("margin_m", 188), ("latitude", 192), ("radians_per_m", 200), ("figure", 208), ("poles_m", 216), ("eye_height_m", 224), ("period", 228), ("shape", 232), ("unused", 236)]),
    ("Bulge", &[("dips_m", 0), ("latitudes", 8), ("radians_per_m", 16), ("to_poles", 24), ("chords_m2", 32), ("period_m", 40), ("sag_m", 44), ("foot_m", 48), ("has_seam", 52), ("shape", 56), ("unused", 60)]),
    ("Captured", &[("vertices", 0)]),
    ("Counters", &[("totals", 0), ("patch_groups", 36), ("block_groups", 48), ("levels", 60), ("kept_groups", 620), ("cut_groups", 632), ("kept_edge_squares", 644), ("cut_triangles", 648), ("cut_vertices", 652), ("mesh_levels", 656)]),
    ("DrapeMap", &[("anchor", 0), ("offset_px", 8), ("pixels_per_m", 16), ("size_px", 24), ("root_level", 32), ("columns_log2", 36), ("texel_distance_m", 40), ("unused", 44)]),
    ("DrawCounters", &[("index_count", 0), ("drawn", 4), ("draw_offsets", 8), ("selected", 20), ("limit_hit", 24), ("eye_exposed", 28), ("vertices", 32)]),
    ("DrawnPatches", &[("drawn", 0)]),
    ("EnvironmentBlock", &[("environment", 0)]),
    ("EnvironmentParams", &[("to_sun", 0), ("haze", 12), ("sunlight", 16), ("water_level_m", 28), ("skylight", 32), ("contour_interval_m", 44), ("height_range_m", 48), ("band_count", 56), ("band_blend_m", 60), ("noise_origins", 64), ("bands", 240), ("layer_origins", 496), ("horizon_light", 560), ("near_veil", 688), ("slope_gain", 700), ("eye_air", 704), ("lines", 712), ("weather", 720), ("drape", 752), ("plants", 800), ("summits_m", 1152), ("seconds", 1160), ("daylight_sine", 1164)]),
    ("Eye", &[("anchor", 0), ("offset_m", 8), ("height_m", 16), ("unused", 24)]),
    ("Level", &[("depth", 0)]),
    ("LevelWork", &[("groups", 0), ("families", 12), ("patches", 16)]),
    ("Levels", &[("top_level", 0), ("bottom_level", 4)]),
    ("LightJob", &[("last", 0), ("spacing_m", 8), ("to_sun", 16), ("sun_slope", 24), ("exaggeration", 28), ("tile", 32), ("level", 40), ("slot", 44), ("top_m", 48), ("sky_radius_m", 52), ("steps_per_doubling", 56), ("reach_m", 60)]),
    ("LinePoint", &[("cell", 0), ("within", 8), ("color", 16), ("width_px", 20)]),
    ("LinePoints", &[("line_points", 0)]),
    ("List", &[("first_record", 0)]),
    ("LodParams", &[("lod_eye", 0), ("cull_eye", 32), ("normals", 64), ("far_plane", 112), ("last", 128), ("spacing_m", 136), ("exaggeration", 144), ("split_per_error", 148), ("leaf_split_m", 152), ("weight_scale", 156), ("radial", 160), ("patch_limit", 164), ("skip_holes", 168), ("capacity", 172), ("top_base_m", 176), ("top_step_m", 180), ("doubt", 184), ("unused", 188), ("bulge", 192), ("bend", 256)]),
    ("MeshIndices", &[("mesh_indices", 0)]),
    ("MeshLevel", &[("groups", 0), ("squares", 12), ("edge_squares", 16), ("is_stopped", 20), ("before", 24), ("own", 36)]),
    ("MeshUsage", &[("triangles", 0), ("vertices", 4), ("cuts", 8)]),
    ("MeshVertex", &[("place", 0), ("heights_m", 8), ("tag", 16), ("unused", 20)]),
    ("MeshVertices", &[("mesh_vertices", 0)]),
    ("NodeRecord", &[("min_m", 0), ("max_m", 4), ("error_m", 8), ("drawn", 12)]),
    ("Nodes", &[("nodes", 0)]),
    ("ObjectCounters", &[("totals", 0), ("batch_groups", 128), ("index_groups", 144), ("levels", 160)]),
    ("ObjectDrawCounters", &[("draws", 0), ("clusters", 80), ("vertices", 96), ("originals", 112), ("proxies", 116), ("batches", 120), ("limit_hit", 124)]),
    ("ObjectFrame", &[("params", 0), ("eye", 432), ("list_starts", 464), ("list_lengths", 480), ("indexed_starts", 496), ("indexed_lengths", 512), ("number", 528), ("node_count", 532), ("page_columns_log2", 536), ("use_horizon", 540)]),
    ("ObjectFrameBlock", &[("frame", 0)]),
    ("ObjectIndices", &[("indices", 0)]),
    ("ObjectLodParams", &[("lod_eye", 0), ("cull_eye", 32), ("normals", 64), ("shadow_box", 112), ("rule", 160), ("split_scale", 164), ("hiding_scale", 168), ("casts_shadows", 172), ("lifts_m", 176), ("unused", 184), ("bend", 192)]),
    ("ObjectNode", &[("min", 0), ("error_m", 12), ("max", 16), ("level", 28), ("first_child", 32), ("child_count", 36), ("first_proxy_slot", 40), ("proxy_pages", 44), ("first_originals_slot", 48), ("originals", 52), ("unused", 56)]),
    ("ObjectNodes", &[("object_nodes", 0)]),
    ("ObjectShadow", &[("rows", 0), ("texel_m", 48), ("strength", 52), ("unused", 56)]),
    ("ObjectShadowBlock", &[("shadow", 0)]),
    ("ObjectTables", &[("tables", 0)]),
    ("ObjectWork", &[("counts", 0), ("words", 560)]),
    ("Occlusion", &[("forward", 0), ("bin_map", 8), ("ring_map", 16), ("slope_slack", 24), ("clearance_m", 28), ("open_edges", 32), ("has_leaks", 36), ("unused", 40)]),
    ("Options", &[("use_horizon", 0)]),
    ("PackedPatch", &[("words", 0)]),
    ("PatchLists", &[("lists", 0)]),
    ("Plant", &[("from_eye_m", 0), ("height_m", 12), ("kind", 16), ("tint", 20), ("ground", 24), ("key", 28), ("air", 32), ("unused", 44)]),
    ("PlantCounters", &[("draws", 0), ("kept_plots", 128), ("plants", 140), ("plant_groups", 144), ("unused", 156)]),
    ("PlantDraw", &[("index_count", 0), ("batches", 4), ("first_index", 8), ("vertex_offset", 12), ("first_instance", 16), ("first_entry", 20), ("quads", 24), ("unused", 28)]),
    ("PlantLayer", &[("first_cell", 0), ("corner_m", 8), ("cell_m", 16), ("range_m", 20), ("first_plot", 24), ("unused", 28)]),
    ("PlantLists", &[("entries", 0)]),
    ("PlantRecords", &[("plants", 0)]),
    ("PlantWork", &[("counters", 0), ("plots", 160)]),
    ("Plants", &[("layers", 0), ("models", 96), ("sun_axes", 224), ("cascades", 272), ("shadow_size", 320), ("plot_count", 336), ("capacity", 340), ("reach_per_m", 344), ("mesh_reach_per_m", 348)]),
    ("Plot", &[("masks", 0), ("first_entries", 24), ("uses", 36), ("kept", 40)]),
    ("Projection", &[("clip_from_world", 0), ("earlier_clip_from_world", 64), ("eye", 128), ("eye_shift_m", 160), ("pixel_rays", 176), ("focal_px", 224), ("texel_distance_m", 228), ("max_error_px", 232), ("far_depth", 236), ("samples_per_m", 240), ("near_m", 248), ("unused", 252), ("bend", 256)]),
    ("ProjectionBlock", &[("projection", 0)]),
    ("Screen", &[("size", 0)]),
    ("SelectionBlock", &[("params", 0), ("occlusion", 496)]),
    ("ShadowBox", &[("rows", 0)]),
    ("Square", &[("corners", 0), ("lags_m", 16), ("centre_and_state", 32)]),
    ("Squares", &[("squares", 0)]),
    ("Strips", &[("strip_rows", 0)]),
    ("SunBlock", &[("sun_frame", 0)]),
    ("SunFrame", &[("bend", 0), ("to_sun", 240), ("place_m", 256)]),
    ("Weather", &[("origin", 0), ("waves_per_m", 8), ("cover", 12), ("cloud_height_m", 16), ("mist_top_m", 20), ("mist_per_m2", 24), ("mist_swell_m", 28)]),
    ("Work", &[("counters", 0), ("horizon", 2000)]),
];

pub const INCLUDE_VERSION: u32 = 3567091425;
