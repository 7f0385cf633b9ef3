// Written by shaders/compiler from include/orogen.glsl; see docs/engines.md.
const uint OROGEN_VERSION = 3567091425u;
layout(constant_id = 0)const int orogen_own_PATCH_LOG2 = 4;
layout(constant_id = 1)const int orogen_own_TILE_LOG2 = 7;
layout(constant_id = 2)const int orogen_own_ATLAS_COLUMNS_LOG2 = 0;
layout(constant_id = 3)const int orogen_own_PAGE_SPAN = 2;
layout(constant_id = 4)const int orogen_own_ROOT_LEVEL = 0;
layout(constant_id = 5)const bool orogen_own_HAS_HOLES = false;
const int orogen_own_PATCH_CELLS = 1 << orogen_own_PATCH_LOG2;
const int orogen_own_TILE_CELLS = 1 << orogen_own_TILE_LOG2;
const int orogen_own_TILE_NODES_LOG2 = orogen_own_TILE_LOG2 - orogen_own_PATCH_LOG2;
const int orogen_own_BLOCK_LOG2 = 2;
const int orogen_own_FULL_LOG2 = 10;
const int orogen_own_FULL = 1 << orogen_own_FULL_LOG2;
struct orogen_own_NodeRecord {
    float min_m;
    float max_m;
    float error_m;
    uint drawn;
};
layout(binding = 0)uniform usampler2D orogen_own_page_table;
layout(binding = 1, std430)readonly buffer orogen_own_Nodes { orogen_own_NodeRecord orogen_own_nodes[];};
layout(binding = 2)uniform sampler2D orogen_own_height_atlas;
layout(binding = 3)uniform sampler2D orogen_own_slope_atlas;
layout(binding = 4)uniform sampler2D orogen_own_mask_atlas;
layout(binding = 5)uniform sampler2D orogen_own_block_atlas;
layout(binding = 6)uniform sampler2D orogen_own_light_atlas;
uint orogen_own_page_in(usampler2D table, int span, int level, ivec2 tile){
    if(span > 0){
        return texelFetch(table, tile + ivec2(span -(span >> level)+ level, 0), 0). x;
    }
    uvec3 key = uvec3(tile, level);
    uvec3 mixed = key * uvec3(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u);
    for(int index = int((mixed . x + mixed . y + mixed . z)>> 12);;index ++){
        uvec4 entry = texelFetch(table, ivec2(index, index >> 8)&(textureSize(table, 0)- 1), 0);
        if(entry . x == 0 || entry . yzw == key){
            return entry . x;
        }
    }
}
uint orogen_own_page_of(int level, ivec2 tile){ return orogen_own_page_in(orogen_own_page_table, orogen_own_PAGE_SPAN, level, tile);}
int orogen_own_page_slot(uint page){ return int(page >> 16);}
int orogen_own_page_fade(uint page){ return int(page & 0x3fffu);}
const uint orogen_own_PAGE_UNLIT = 0x4000u;
ivec2 orogen_own_slot_place(int slot, int columns_log2){
    return ivec2(slot &((1 << columns_log2)- 1), slot >> columns_log2);
}
ivec2 orogen_own_slot_origin(int slot){ return orogen_own_slot_place(slot, orogen_own_ATLAS_COLUMNS_LOG2)*(orogen_own_TILE_CELLS + 1);}
vec2 orogen_own_atlas_texel(vec2 origin, vec2 within){ return origin + roundEven(within * 256.0)/ 256.0;}
ivec2 orogen_own_node_in_tile(ivec2 node){ return node &((1 << orogen_own_TILE_NODES_LOG2)- 1);}
orogen_own_NodeRecord orogen_own_record_of(int slot, ivec2 node){
    ivec2 place = orogen_own_node_in_tile(node);
    return orogen_own_nodes[(((slot << orogen_own_TILE_NODES_LOG2)+ place . y)<< orogen_own_TILE_NODES_LOG2)+ place . x];
}
vec2 orogen_own_block_heights_m(int slot, ivec2 node, ivec2 block){
    ivec2 origin = orogen_own_slot_place(slot, orogen_own_ATLAS_COLUMNS_LOG2)<<(orogen_own_TILE_LOG2 - orogen_own_BLOCK_LOG2);
    return texelFetch(orogen_own_block_atlas, origin +(orogen_own_node_in_tile(node)<<(orogen_own_PATCH_LOG2 - orogen_own_BLOCK_LOG2))+ block, 0). xy;
}
vec4 orogen_own_cell_corners_m(ivec2 texel){
    return textureGather(orogen_own_height_atlas, vec2(texel + 1)/ vec2(textureSize(orogen_own_height_atlas, 0))). wzxy;
}
float orogen_own_cell_height_m(vec4 corners_m, vec2 within){
    vec2 rise_m = within . x > within . y ? corners_m . yw - corners_m . xy : corners_m . wz - corners_m . zx;
    return corners_m . x + dot(rise_m, within);
}
layout(constant_id = 35)const int orogen_own_EARTH = 0;
const int orogen_own_FLAT = 0;
const int orogen_own_REGION = 1;
const int orogen_own_GLOBE = 2;
const float orogen_own_FULL_TURN = 6.2831853;
const float orogen_own_NO_POLE_M = 1e30;
struct orogen_own_Bend {
    vec4 fit[5];
    vec4 inverse_fit[5];
    vec3 curvature_per_m;
    float lift_per_m;
    vec2 spread_per_m;
    float most_scale;
    float margin_m;
    vec2 latitude;
    vec2 radians_per_m;
    vec2 figure;
    vec2 poles_m;
    float orogen_own_eye_height_m;
    float period;
    uint shape;
    uint unused;
};
vec2 orogen_own_cubic(vec4 terms[5], vec2 at){
    vec2 in_x = terms[0]. xy +(terms[1]. xy + terms[2]. zw * at . x + terms[3]. xy * at . y)* at . x + terms[1]. zw * at . y;
    vec2 in_z = terms[0]. zw +(terms[2]. xy + terms[3]. zw * at . x + terms[4]. xy * at . y)* at . y;
    return in_x * at . x + in_z * at . y;
}
vec2 orogen_own_fitted_m(orogen_own_Bend it, vec2 plan_m){ return orogen_own_cubic(it . fit, clamp(plan_m, - it . fit[4]. z, it . fit[4]. z));}
vec2 orogen_own_tilt_at(orogen_own_Bend it, vec2 plan_m){ return it . curvature_per_m . xy * plan_m + it . curvature_per_m . z * plan_m . yx;}
float orogen_own_curvature_along(orogen_own_Bend it, vec2 way){
    way . x += 1e-12;
    return dot(way, orogen_own_tilt_at(it, way))/ dot(way, way);
}
vec4 orogen_own_sines_of(vec2 angles){
    vec2 x = 0.25 * angles * angles;
    vec2 sine = 0.5 * angles *(1.0 - x *(1.6666667e-1 - x *(8.3333333e-3 - x *(1.9841270e-4 - x *(2.7557319e-6 - x * 2.5052108e-8)))));
    vec2 cosine = 1.0 - x *(0.5 - x *(4.1666667e-2 - x *(1.3888889e-3 - x *(2.4801587e-5 - x *(2.7557319e-7 - x * 2.0876757e-9)))));
    return 2.0 * vec4(sine * cosine, sine * sine);
}
vec2 orogen_own_angles_at(orogen_own_Bend it, vec2 plan_m){
    vec2 angles = plan_m * it . radians_per_m;
    return vec2(angles . x - orogen_own_FULL_TURN * round(angles . x / orogen_own_FULL_TURN), clamp(angles . y, - 0.5 * orogen_own_FULL_TURN, 0.5 * orogen_own_FULL_TURN));
}
vec2 orogen_own_latitude_change(orogen_own_Bend it, vec4 sines){ return vec2(it . latitude . y, - it . latitude . x)* sines . y - it . latitude * sines . w;}
vec3 orogen_own_on_globe(orogen_own_Bend it, vec2 angles, float rise_m){
    vec4 sines = orogen_own_sines_of(angles);
    vec2 change = orogen_own_latitude_change(it, sines);
    vec2 latitude = it . latitude + change;
    vec2 squeeze = sqrt(1.0 - it . figure . y * vec2(it . latitude . x * it . latitude . x, latitude . x * latitude . x));
    vec2 radii_m = it . figure . x / squeeze;
    float wider_m = radii_m . x * it . figure . y * change . x *(latitude . x + it . latitude . x)/(squeeze . y *(squeeze . x + squeeze . y));
    float axial_m = it . figure . y *(wider_m * latitude . x + radii_m . x * change . x);
    float radius_m = radii_m . y +(it . orogen_own_eye_height_m + rise_m);
    vec2 around_m = radius_m * latitude . y * sines . xz;
    return vec3(
        around_m . x,
        rise_m + wider_m - radius_m * sines . w - it . latitude . x * axial_m - it . latitude . y * around_m . y,
        it . latitude . y * axial_m - radius_m * sines . y - it . latitude . x * around_m . y);
}
vec3 orogen_own_bent(orogen_own_Bend it, vec3 orogen_own_from_eye_m){
    if(orogen_own_EARTH == orogen_own_FLAT){
        return orogen_own_from_eye_m;
    }
    vec3 seen_m;
    if(orogen_own_EARTH == orogen_own_GLOBE){
        seen_m = orogen_own_on_globe(it, orogen_own_angles_at(it, orogen_own_from_eye_m . xz), orogen_own_from_eye_m . y);
    } else {
        vec2 plan_m = orogen_own_fitted_m(it, orogen_own_from_eye_m . xz);
        vec2 tilt = orogen_own_tilt_at(it, plan_m);
        seen_m . xz = plan_m + tilt *(it . orogen_own_eye_height_m + orogen_own_from_eye_m . y);
        seen_m . y = orogen_own_from_eye_m . y - dot(tilt, seen_m . xz)/(1.0 + sqrt(max(1.0 - dot(tilt, tilt), 0.0)));
    }
    seen_m . y += it . lift_per_m * dot(seen_m . xz, seen_m . xz);
    return seen_m;
}
float orogen_own_rise_over_sphere_m(orogen_own_Bend it, float level_m2, float up_m, float per_m){
    float eye = 1.0 + per_m * it . orogen_own_eye_height_m;
    return(per_m *(level_m2 + up_m * up_m)+ 2.0 * eye * up_m)/(eye + sqrt(per_m * per_m * level_m2 +(eye + per_m * up_m)*(eye + per_m * up_m)));
}
vec3 orogen_own_off_globe(orogen_own_Bend it, vec3 seen_m){
    float eye_out_m =(1.0 / it . curvature_per_m . x + it . orogen_own_eye_height_m)* it . latitude . y;
    float out_m = dot(seen_m . zy, it . latitude);
    float longitude = atan(seen_m . x, eye_out_m + out_m + 1e-20);
    float turned_m =((2.0 * eye_out_m + out_m)* out_m + seen_m . x * seen_m . x)/(length(vec2(eye_out_m + out_m, seen_m . x))+ eye_out_m + 1e-20);
    vec2 up_south_m = seen_m . yz +(turned_m - out_m)* it . latitude . yx;
    float radius_m = 1.0 / it . curvature_per_m . y;
    float latitude = atan(- up_south_m . y, radius_m + it . orogen_own_eye_height_m + up_south_m . x);
    float rise_m = orogen_own_rise_over_sphere_m(it, up_south_m . y * up_south_m . y, up_south_m . x, it . curvature_per_m . y);
    vec2 miss_m = up_south_m - orogen_own_on_globe(it, vec2(0.0, latitude), rise_m). yz;
    vec2 up = vec2(cos(latitude), - sin(latitude));
    latitude +=(miss_m . x * up . y - miss_m . y * up . x)/(radius_m + it . orogen_own_eye_height_m + rise_m);
    return vec3(vec2(longitude, latitude)/ it . radians_per_m, rise_m + dot(miss_m, up)). xzy;
}
vec3 orogen_own_unbent(orogen_own_Bend it, vec3 seen_m){
    if(orogen_own_EARTH == orogen_own_FLAT){
        return seen_m;
    }
    float level_m2 = dot(seen_m . xz, seen_m . xz);
    seen_m . y -= it . lift_per_m * level_m2;
    if(orogen_own_EARTH == orogen_own_GLOBE){
        return orogen_own_off_globe(it, seen_m);
    }
    vec2 tilt = orogen_own_tilt_at(it, seen_m . xz);
    float per_m =(dot(tilt, seen_m . xz)+ it . curvature_per_m . x)/(level_m2 + 1.0);
    float rise_m = orogen_own_rise_over_sphere_m(it, level_m2, seen_m . y, per_m);
    float height_m = it . orogen_own_eye_height_m + rise_m;
    return vec3(orogen_own_cubic(it . inverse_fit, seen_m . xz - tilt *(height_m /(1.0 + per_m * height_m))), rise_m). xzy;
}
void orogen_own_bend_box(orogen_own_Bend it, inout vec3 low, inout vec3 high){
    if(orogen_own_EARTH == orogen_own_FLAT){
        return;
    }
    vec3 centre_m = 0.5 *(low + high);
    vec3 half_m = 0.5 *(high - low)+(orogen_own_EARTH == orogen_own_GLOBE ? vec3(it . margin_m, 0.0, it . margin_m): vec3(0.0));
    float radius_m = length(half_m);
    vec2 plan_m = orogen_own_EARTH == orogen_own_GLOBE ? orogen_own_angles_at(it, centre_m . xz)/ it . radians_per_m : centre_m . xz;
    vec2 spread_m = it . spread_per_m *((length(plan_m)+ radius_m + abs(it . orogen_own_eye_height_m + centre_m . y))* radius_m);
    half_m . xz = abs(it . fit[0]. xy)* half_m . x + abs(it . fit[0]. zw)* half_m . z;
    half_m = min(half_m + spread_m . xyx, it . most_scale * radius_m);
    centre_m = orogen_own_bent(it, centre_m);
    low = centre_m - half_m;
    high = centre_m + half_m;
}
vec3 orogen_own_levelled(orogen_own_Bend it, vec2 plan_m, vec3 way){
    if(orogen_own_EARTH == orogen_own_FLAT){
        return way;
    }
    if(orogen_own_EARTH == orogen_own_REGION){
        vec2 tilt = orogen_own_tilt_at(it, orogen_own_fitted_m(it, plan_m));
        float upright = sqrt(max(1.0 - dot(tilt, tilt), 0.0));
        float up = dot(way . xz, tilt)+ way . y * upright;
        return vec3(way . xz - tilt *((up + way . y)/(1.0 + upright)), up). xzy;
    }
    vec4 sines = orogen_own_sines_of(orogen_own_angles_at(it, plan_m));
    vec2 latitude = it . latitude + orogen_own_latitude_change(it, sines);
    float outward = dot(way . zy, it . latitude);
    float axial = way . y * it . latitude . x - way . z * it . latitude . y;
    vec2 turned = vec2(way . x, outward)*(1.0 - sines . z)+ vec2(- outward, way . x)* sines . x;
    return vec3(turned . x, turned . y * latitude . y + axial * latitude . x, turned . y * latitude . x - axial * latitude . y);
}
vec2 orogen_own_scale_at(orogen_own_Bend it, vec2 plan_m){
    if(orogen_own_EARTH != orogen_own_GLOBE){
        return vec2(1.0);
    }
    float cosine = it . latitude . y + orogen_own_latitude_change(it, orogen_own_sines_of(orogen_own_angles_at(it, plan_m))). y;
    return abs(it . radians_per_m)* it . figure . x * vec2(max(cosine, 0.05), 1.0);
}
struct orogen_own_Meeting {
    float distance_m;
    bool meets;
    float dip;
    float lowest_m;
};
orogen_own_Meeting orogen_own_meeting_of(orogen_own_Bend it, vec3 direction, float rise_m){
    if(orogen_own_EARTH == orogen_own_FLAT){
        return orogen_own_Meeting(rise_m / direction . y, rise_m * direction . y > 0.0, 0.0, 1e30);
    }
    float radius_m = 1.0 /(orogen_own_curvature_along(it, direction . xz)- 2.0 * it . lift_per_m)+ it . orogen_own_eye_height_m;
    float span_m = rise_m *(2.0 + rise_m / radius_m);
    float orogen_own_square = direction . y * direction . y + span_m / radius_m;
    float distance_m = span_m /(direction . y +(rise_m > 0.0 ? 1.0 : - 1.0)* sqrt(max(orogen_own_square, 0.0)));
    return orogen_own_Meeting(distance_m, orogen_own_square > 0.0 && distance_m > 0.0, sqrt(max(- span_m / radius_m, 0.0)), - direction . y * radius_m);
}
struct orogen_own_Eye {
    ivec2 anchor;
    vec2 offset_m;
    vec2 height_m;
    vec2 unused;
};
struct orogen_own_Bulge {
    vec2 dips_m;
    vec2 latitudes;
    vec2 radians_per_m;
    vec2 to_poles;
    vec2 chords_m2;
    float period_m;
    float sag_m;
    float foot_m;
    uint has_seam;
    uint shape;
    uint unused;
};
struct orogen_own_LodParams {
    orogen_own_Eye lod_eye;
    orogen_own_Eye cull_eye;
    vec4 normals[3];
    vec4 far_plane;
    ivec2 last;
    vec2 spacing_m;
    float exaggeration;
    float split_per_error;
    float leaf_split_m;
    float weight_scale;
    uint radial;
    uint patch_limit;
    uint skip_holes;
    uint capacity;
    float top_base_m;
    float top_step_m;
    float doubt;
    float unused;
    orogen_own_Bulge bulge;
    orogen_own_Bend bend;
};
struct orogen_own_Occlusion {
    vec2 forward;
    vec2 bin_map;
    vec2 ring_map;
    float slope_slack;
    float clearance_m;
    uint open_edges;
    uint has_leaks;
    vec2 unused;
};
struct orogen_own_Projection {
    mat4 clip_from_world;
    mat4 earlier_clip_from_world;
    orogen_own_Eye eye;
    vec4 eye_shift_m;
    vec4 pixel_rays[3];
    float focal_px;
    float texel_distance_m;
    float max_error_px;
    float far_depth;
    vec2 samples_per_m;
    float near_m;
    float unused;
    orogen_own_Bend bend;
};
layout(binding = 14, std140)uniform orogen_own_SelectionBlock {
    orogen_own_LodParams orogen_own_params;
    orogen_own_Occlusion orogen_own_occlusion;
} orogen_own_selection_block;
orogen_own_LodParams orogen_own_params = orogen_own_selection_block . orogen_own_params;
orogen_own_Occlusion orogen_own_occlusion = orogen_own_selection_block . orogen_own_occlusion;
layout(binding = 15, std140)uniform orogen_own_ProjectionBlock { orogen_own_Projection orogen_own_projection;} orogen_own_projection_block;
orogen_own_Projection orogen_own_projection = orogen_own_projection_block . orogen_own_projection;
vec3 orogen_own_ray_through(vec2 screen){
    return orogen_own_projection . pixel_rays[0]. xyz * screen . x + orogen_own_projection . pixel_rays[1]. xyz * screen . y + orogen_own_projection . pixel_rays[2]. xyz;
}
int orogen_own_nearest_shading_level(float squared_m2){
    float reaches_squared = squared_m2 /(orogen_own_projection . texel_distance_m * orogen_own_projection . texel_distance_m);
    return max(((floatBitsToInt(reaches_squared)>> 23)- 125)>> 1, 0);
}
vec3 orogen_own_relative(orogen_own_Eye eye, ivec2 sample_coord, float height_m){
    vec2 plan = vec2(sample_coord - eye . anchor)* orogen_own_params . spacing_m - eye . offset_m;
    float up = max(height_m * orogen_own_params . exaggeration - eye . height_m . x, - 3e38)- eye . height_m . y;
    return vec3(plan . x, up, plan . y);
}
vec3 orogen_own_seen_of(vec3 orogen_own_from_eye_m){ return orogen_own_bent(orogen_own_projection . bend, orogen_own_from_eye_m);}
vec4 orogen_own_clip_of(vec3 orogen_own_from_eye_m){ return orogen_own_projection . clip_from_world * vec4(orogen_own_seen_of(orogen_own_from_eye_m), 1.0);}
vec3 orogen_own_way_to(vec3 orogen_own_from_eye_m){ return orogen_own_EARTH == orogen_own_GLOBE ? orogen_own_seen_of(orogen_own_from_eye_m): orogen_own_from_eye_m;}
vec3 orogen_own_point_seen_at(vec3 seen_m){
    vec3 orogen_own_from_eye_m = orogen_own_unbent(orogen_own_projection . bend, seen_m);
    if(orogen_own_EARTH == orogen_own_GLOBE){
        float turn_m = orogen_own_FULL_TURN / orogen_own_projection . bend . radians_per_m . x;
        float middle_m =(0.5 * float(orogen_own_params . last . x)- float(orogen_own_projection . eye . anchor . x))* orogen_own_params . spacing_m . x - orogen_own_projection . eye . offset_m . x;
        orogen_own_from_eye_m . x -= turn_m * round((orogen_own_from_eye_m . x - middle_m)/ turn_m);
    }
    return orogen_own_from_eye_m;
}
layout(constant_id = 9)const int orogen_own_QUALITY = 1;
const int orogen_own_OCTAVES = 11;
const int orogen_own_MAX_BANDS = 16;
const int orogen_own_HORIZON_TERMS = 8;
struct orogen_own_DrapeMap {
    ivec2 anchor;
    vec2 offset_px;
    vec2 pixels_per_m;
    ivec2 size_px;
    int root_level;
    int columns_log2;
    float texel_distance_m;
    int unused;
};
struct orogen_own_Weather {
    vec2 origin;
    float waves_per_m;
    float cover;
    float cloud_height_m;
    float mist_top_m;
    float mist_per_m2;
    float mist_swell_m;
};
struct orogen_own_PlantLayer {
    ivec2 first_cell;
    vec2 corner_m;
    float cell_m;
    float range_m;
    uint first_plot;
    uint unused;
};
struct orogen_own_Plants {
    orogen_own_PlantLayer orogen_own_layers[3];
    vec4 models[8];
    vec4 sun_axes[3];
    vec4 cascades[3];
    vec4 shadow_size;
    uint plot_count;
    uint capacity;
    float reach_per_m;
    float mesh_reach_per_m;
};
struct orogen_own_EnvironmentParams {
    vec3 to_sun;
    float haze;
    vec3 sunlight;
    float water_level_m;
    vec3 skylight;
    float contour_interval_m;
    vec2 height_range_m;
    uint band_count;
    float band_blend_m;
    vec4 noise_origins[orogen_own_OCTAVES];
    vec4 bands[orogen_own_MAX_BANDS];
    vec4 layer_origins[4];
    vec4 horizon_light[orogen_own_HORIZON_TERMS];
    vec3 near_veil;
    float slope_gain;
    vec2 eye_air;
    vec2 lines;
    orogen_own_Weather weather;
    orogen_own_DrapeMap orogen_own_drape;
    orogen_own_Plants plants;
    vec2 summits_m;
    float seconds;
    float daylight_sine;
};
layout(binding = 16, std140)uniform orogen_own_EnvironmentBlock { orogen_own_EnvironmentParams orogen_own_environment;};
layout(constant_id = 30)const bool orogen_own_IS_NIGHT = false;
layout(constant_id = 31)const bool orogen_own_HAS_NATURE = false;
float orogen_own_eye_height_m(){ return orogen_own_projection . eye . height_m . x;}
vec3 orogen_own_to_sun_from(vec3 orogen_own_from_eye_m){ return orogen_own_EARTH == orogen_own_GLOBE ? orogen_own_levelled(orogen_own_projection . bend, orogen_own_from_eye_m . xz, orogen_own_environment . to_sun): orogen_own_environment . to_sun;}
layout(location = 0)in vec3 orogen_own_pixel_from_eye_m;
vec3 orogen_own_from_eye_m = orogen_own_pixel_from_eye_m;
layout(location = 1)in vec4 orogen_own_grid;
layout(constant_id = 7)const bool orogen_own_WIREFRAME = false;
layout(constant_id = 10)const bool orogen_own_CONTOURS = false;
layout(constant_id = 32)const int orogen_own_BROAD_LEVEL = 0;
layout(constant_id = 33)const int orogen_own_SHORT_LEVELS = 0;
const uint orogen_own_SHUNNED_PAGES = orogen_own_PAGE_UNLIT;
struct orogen_own_Spot {
    vec2 texel;
    ivec2 cell;
    vec2 within;
    int level;
    float fade;
};
vec2 orogen_own_samples_from_anchor(){
    vec2 plan =(orogen_own_from_eye_m . xz + orogen_own_projection . eye . offset_m)* orogen_own_projection . samples_per_m;
    plan = min(plan, vec2(orogen_own_params . last - orogen_own_projection . eye . anchor));
    return plan;
}
orogen_own_Spot orogen_own_spot_at(int level, uint shunned){
    vec2 plan = orogen_own_samples_from_anchor();
    for(level = clamp(level, 0, orogen_own_ROOT_LEVEL);;level ++){
        ivec2 whole = orogen_own_projection . eye . anchor >> level;
        vec2 rest =(vec2(orogen_own_projection . eye . anchor -(whole << level))+ plan)* exp2(float(- level));
        ivec2 tile = clamp(whole + ivec2(floor(rest)), ivec2(0),(orogen_own_params . last - 1)>> level)>> orogen_own_TILE_LOG2;
        uint page = orogen_own_page_of(level, tile);
        if((orogen_own_page_fade(page)> 0 &&(page & shunned)== 0)|| level >= orogen_own_ROOT_LEVEL){
            vec2 within = clamp(vec2(whole -(tile << orogen_own_TILE_LOG2))+ rest, 0.0, float(orogen_own_TILE_CELLS));
            ivec2 origin = orogen_own_slot_origin(orogen_own_page_slot(page));
            vec2 cell = min(floor(within), float(orogen_own_TILE_CELLS - 1));
            return orogen_own_Spot(orogen_own_atlas_texel(vec2(origin)+ 0.5, within), origin + ivec2(cell), within - cell, level, float(orogen_own_page_fade(page))/ float(orogen_own_FULL));
        }
    }
}
vec4 orogen_own_read_spot(sampler2D atlas, orogen_own_Spot spot){ return textureLod(atlas, spot . texel, 0.0);}
float orogen_own_shading_level(float distance_m, float texel_distance_m, int top){
    float level = clamp(log2(distance_m / texel_distance_m)+ 1.0, 0.0, float(top));
    return floor(level)+ 0.999 * smoothstep(orogen_own_QUALITY == 0 ? 0.8 : 0.45, 1.0, fract(level));
}
float orogen_own_distance_to_pixel_m(){ return length(orogen_own_way_to(orogen_own_from_eye_m));}
vec3 orogen_own_normal_of(vec2 slope){
    slope /= orogen_own_scale_at(orogen_own_projection . bend, orogen_own_from_eye_m . xz);
    return normalize(vec3(- slope . x * orogen_own_params . exaggeration, 1.0, - slope . y * orogen_own_params . exaggeration));
}
float orogen_own_height_at(orogen_own_Spot spot){ return orogen_own_cell_height_m(orogen_own_cell_corners_m(spot . cell), spot . within);}
struct orogen_own_Ground {
    float height_m;
    vec3 orogen_own_from_eye_m;
    vec3 normal;
    float sun_clearance;
    float openness;
    vec2 convexity;
    vec4 broad;
};
float orogen_own_ground_level(float distance_m){
    float level = orogen_own_shading_level(distance_m, orogen_own_projection . texel_distance_m, orogen_own_ROOT_LEVEL);
    if(orogen_own_SHORT_LEVELS > 0){
        level = max(level, orogen_own_shading_level(2.0 * distance_m, orogen_own_projection . texel_distance_m, orogen_own_SHORT_LEVELS));
    }
    return level;
}
orogen_own_Ground orogen_own_ground_on(float level){
    vec2 slope = vec2(0.0);
    vec4 light = vec4(0.0);
    float height_m = 0.0;
    float share = 1.0;
    for(int wanted = int(level), round = 0;round < 2;round ++){
        orogen_own_Spot spot = orogen_own_spot_at(wanted, orogen_own_SHUNNED_PAGES);
        slope +=(orogen_own_read_spot(orogen_own_slope_atlas, spot). xy - slope)* share;
        light +=(orogen_own_read_spot(orogen_own_light_atlas, spot)- light)* share;
        height_m +=(orogen_own_height_at(spot)- height_m)* share;
        share = 1.0 - spot . fade *(1.0 - max(level - float(spot . level), 0.0));
        wanted = spot . level + 1;
        if(share <= 0.0){
            break;
        }
    }
    vec3 point_m = vec3(orogen_own_from_eye_m . x, orogen_own_relative(orogen_own_projection . eye, ivec2(0), height_m). y, orogen_own_from_eye_m . z);
    vec4 centred = 2.0 * light - 1.0;
    vec3 normal = orogen_own_normal_of(slope);
    return orogen_own_Ground(height_m * orogen_own_params . exaggeration, point_m, normal, 3.0 * centred . x /(1.001 - abs(centred . x)), light . y, centred . zw, vec4(normal, centred . z));
}
orogen_own_Ground orogen_own_read_ground(float distance_m){
    float level = orogen_own_ground_level(distance_m);
    if(orogen_own_BROAD_LEVEL == 0){
        return orogen_own_ground_on(level);
    }
    orogen_own_Ground own;
    for(bool is_own = true;;is_own = false){
        orogen_own_Ground next = orogen_own_ground_on(level);
        if(is_own){
            own = next;
        }
        own . sun_clearance = min(own . sun_clearance, next . sun_clearance);
        own . openness = min(own . openness, next . openness);
        own . convexity . y = next . convexity . y;
        own . broad = next . broad;
        if(level >= float(orogen_own_BROAD_LEVEL)){
            break;
        }
        level = float(orogen_own_BROAD_LEVEL);
    }
    return own;
}
float orogen_own_line_cover(float value, float width_px){
    float pitch = max(fwidth(value), 1e-6);
    float distance_px = abs(value - round(value))/ pitch;
    return clamp(0.5 + width_px / 2.0 - distance_px, 0.0, 1.0)*(1.0 - 0.75 * smoothstep(0.15, 0.6, pitch));
}
float orogen_own_grid_wire(){
    return max(max(orogen_own_line_cover(orogen_own_grid . x, 0.8), orogen_own_line_cover(orogen_own_grid . y, 0.8)), orogen_own_line_cover(orogen_own_grid . x - orogen_own_grid . y, 0.8));
}
float orogen_own_line_shade(float wire, float height_m){
    float cover = orogen_own_WIREFRAME ? wire : 0.0;
    if(orogen_own_CONTOURS){
        float lines = height_m / orogen_own_environment . contour_interval_m;
        float pitch = fwidth(lines);
        float thin = 0.7 * orogen_own_line_cover(lines, 0.9)*(1.0 - smoothstep(0.2, 0.5, pitch));
        cover = max(cover, max(thin, orogen_own_line_cover(lines / 5.0, 1.6))* smoothstep(1e-5, 1e-4, pitch));
    }
    return 1.0 - 0.85 * cover;
}
struct orogen_own_MeshVertex {
    ivec2 place;
    vec2 heights_m;
    uint tag;
    uint unused;
};
const uint orogen_own_TAG_WEIGHT = 0x7ffu;
const int orogen_own_TAG_LEVEL_SHIFT = 11;
const int orogen_own_TAG_SPLIT_SHIFT = 16;
const int orogen_own_TAG_BEYOND_SHIFT = 20;
const uint orogen_own_TAG_HOLE = 1u << 22;
const uint orogen_own_TAG_CELL = 1u << 23;
int orogen_own_tag_level(uint tag){ return int(tag >> orogen_own_TAG_LEVEL_SHIFT & 31u);}
float orogen_own_morphed_m(vec2 heights_m, uint tag){
    return heights_m . x - heights_m . y *(float(orogen_own_FULL - int(tag & orogen_own_TAG_WEIGHT))/ float(orogen_own_FULL));
}
layout(constant_id = 22)const bool orogen_own_IS_ADAPTIVE = false;
layout(location = 2)flat in vec4 orogen_own_slope_bounds;
layout(location = 3)flat in vec4 orogen_own_square;
uint orogen_own_square_tag(){ return uint(orogen_own_square . w)<< orogen_own_TAG_LEVEL_SHIFT;}
void orogen_own_discard_holes(){
    if(orogen_own_HAS_HOLES &&(! orogen_own_IS_ADAPTIVE ||(orogen_own_square_tag()& orogen_own_TAG_HOLE)!= 0)){
        vec3 way_m = orogen_own_way_to(orogen_own_from_eye_m);
        orogen_own_Spot spot = orogen_own_spot_at(orogen_own_nearest_shading_level(dot(way_m, way_m)), 0);
        if(orogen_own_read_spot(orogen_own_mask_atlas, spot). x < 0.5){
            discard;
        }
    }
}
vec2 orogen_own_in_squares(){
    int side =(orogen_own_square_tag()& orogen_own_TAG_CELL)!= 0 ? 1 : 2 << orogen_own_tag_level(orogen_own_square_tag());
    return(vec2(orogen_own_projection . eye . anchor & side - 1)+ orogen_own_samples_from_anchor())/ float(side);
}
float orogen_own_terrain_wire(){
    if(! orogen_own_IS_ADAPTIVE){
        return orogen_own_grid_wire();
    }
    vec2 at = orogen_own_in_squares();
    float sides = max(orogen_own_line_cover(at . x, 0.8), orogen_own_line_cover(at . y, 0.8));
    float diagonals = max(orogen_own_line_cover(at . x - at . y, 0.8), orogen_own_line_cover(at . x + at . y, 0.8));
    uvec2 nearer = uvec2(fract(at . x)< 0.5 ? 0 : 2, fract(at . y)< 0.5 ? 3 : 1);
    vec2 spokes = vec2(uvec2(orogen_own_square_tag()>> orogen_own_TAG_SPLIT_SHIFT)>> nearer & 1u)* vec2(orogen_own_line_cover(at . y + 0.5, 0.8), orogen_own_line_cover(at . x + 0.5, 0.8));
    return max(max(sides, diagonals), max(spokes . x, spokes . y));
}
const float orogen_own_LONGEST_WAVE_M = 1458.0;
const mat3 orogen_own_TURN = mat3(1.0, 2.0, 2.0, 2.0, 1.0, - 2.0, 2.0, - 2.0, 1.0)/ 3.0;
uvec2 orogen_own_hashed(float cell, uint prime){
    uvec2 seeds =(uvec2(int(cell)+ ivec2(0, 1))& 255u)* prime + prime;
    return(seeds ^ seeds >> 15)* 0x2c1b3c6du;
}
vec4 orogen_own_lattice_noise(vec3 point){
    vec3 cell = floor(point);
    vec3 f = point - cell;
    uvec4 face = orogen_own_hashed(cell . x, 0x8da6b343u). xyxy ^ orogen_own_hashed(cell . y, 0xd8163841u). xxyy;
    uvec2 depth = orogen_own_hashed(cell . z, 0xcb1ab31fu)| 1u;
    vec3 ease = f * f *(3.0 - 2.0 * f);
    vec4 near = vec4(ivec4(face * depth . x));
    vec4 dz = vec4(ivec4(face * depth . y))- near;
    vec4 values = near + dz * ease . z;
    vec2 dy = values . zw - values . xy;
    vec2 ends = values . xy + dy * ease . y;
    vec2 dz_ends = mix(dz . xy, dz . zw, ease . y);
    vec3 gradient = vec3(ends . y - ends . x, mix(dy . x, dy . y, ease . x), mix(dz_ends . x, dz_ends . y, ease . x));
    return vec4(gradient * 6.0 * f *(1.0 - f), mix(ends . x, ends . y, ease . x))/ 2147483648.0;
}
float orogen_own_wave_m(int octave){ return orogen_own_LONGEST_WAVE_M * exp2(- 1.5849625 * float(octave));}
float orogen_own_wave_weight(float waves_per_m, float pixel_m){ return smoothstep(1.0, 3.0, 1.0 /(waves_per_m * pixel_m));}
float orogen_own_octave_weight(int octave, float pixel_m){ return orogen_own_wave_weight(1.0 / orogen_own_wave_m(octave), pixel_m);}
vec4 orogen_own_placed_noise(vec4 origin, bool turned, vec3 orogen_own_from_eye_m, float pixel_m){
    float weight = orogen_own_wave_weight(origin . w, pixel_m);
    if(weight <= 0.0){
        return vec4(0.0);
    }
    vec3 point = orogen_own_from_eye_m * origin . w;
    vec4 noise = orogen_own_lattice_noise((turned ? orogen_own_TURN * point : point)+ origin . xyz);
    return weight * vec4(turned ? orogen_own_TURN * noise . xyz : noise . xyz, noise . w);
}
vec4 orogen_own_octave_noise(int octave, vec3 orogen_own_from_eye_m, float pixel_m){
    return orogen_own_placed_noise(orogen_own_environment . noise_origins[octave],(octave & 1)== 1, orogen_own_from_eye_m, pixel_m);
}
layout(constant_id = 25)const bool orogen_own_HAS_CLOUDS = false;
layout(constant_id = 26)const bool orogen_own_IS_OVER_CLOUDS = false;
layout(constant_id = 27)const bool orogen_own_HAS_MIST = false;
vec3 orogen_own_flat_noise(vec2 point){
    vec2 cell = floor(point);
    vec2 f = point - cell;
    uvec4 seeds =((uvec4(ivec2(cell). xxyy + ivec4(0, 1, 0, 1))& 255u)+ 1u)* uvec2(0x8da6b343u, 0xd8163841u). xxyy;
    seeds =(seeds ^ seeds >> 15)* 0x2c1b3c6du;
    vec4 values = vec4(ivec4(seeds . xyxy *(seeds . zzww | 1u)))/ 2147483648.0;
    vec2 ease = f * f *(3.0 - 2.0 * f);
    vec2 dy = values . zw - values . xy;
    vec2 ends = values . xy + dy * ease . y;
    return vec3(vec2(ends . y - ends . x, mix(dy . x, dy . y, ease . x))* 6.0 * f *(1.0 - f), mix(ends . x, ends . y, ease . x));
}
vec3 orogen_own_cloud_at(vec2 orogen_own_from_eye_m, float blur_m, int octaves){
    const mat2 NEXT = mat2(2.0, 1.0, - 1.0, 2.0);
    vec2 point = orogen_own_environment . weather . origin + orogen_own_from_eye_m * orogen_own_environment . weather . waves_per_m;
    float blur = blur_m * orogen_own_environment . weather . waves_per_m;
    vec3 sum = vec3(0.0, 0.0, 1.7 * orogen_own_environment . weather . cover - 0.8 + 0.3 * orogen_own_flat_noise(0.125 * point). z);
    mat2 back = mat2(1.0);
    float size = 0.62;
    for(int octave = 0;octave < octaves;octave ++){
        vec3 noise = orogen_own_flat_noise(point)*(size * smoothstep(0.9, 0.3, blur));
        sum += vec3(noise . xy * back, noise . z);
        point = NEXT * point + 0.37;
        back = NEXT * back * 0.8;
        blur *= 2.236;
        size *= 0.55;
    }
    return sum;
}
float orogen_own_cloud_rise_m(){ return orogen_own_environment . weather . cloud_height_m - orogen_own_eye_height_m();}
float orogen_own_cloud_sunlight(vec3 orogen_own_from_eye_m){
    if(! orogen_own_HAS_CLOUDS){
        return 1.0;
    }
    vec2 across_m = orogen_own_environment . to_sun . xz *((orogen_own_cloud_rise_m()- orogen_own_from_eye_m . y)/ max(orogen_own_environment . to_sun . y, 0.02));
    float blur_m = length(orogen_own_from_eye_m)/ orogen_own_projection . focal_px;
    return 1.0 - 0.78 * smoothstep(- 0.03, 0.22, orogen_own_cloud_at(orogen_own_from_eye_m . xz + across_m, blur_m, orogen_own_QUALITY == 0 ? 1 : 4). z);
}
const float orogen_own_CLOUD_TOWER_M = 1100.0;
vec3 orogen_own_cloud_from_above(vec3 direction, float distance_m){
    vec3 cloud = orogen_own_cloud_at(direction . xz * distance_m, 2.0 * distance_m / orogen_own_projection . focal_px * inversesqrt(max(- direction . y, 0.004)), orogen_own_QUALITY == 0 ? 4 : 7);
    float lit = clamp(0.7 - 0.3 * dot(cloud . xy, orogen_own_environment . to_sun . xz), 0.0, 1.2)*(0.6 + 0.5 * cloud . z);
    return vec3(0.6 * lit * lit + 0.12 * lit, 0.6, smoothstep(0.0, 1.0, 1.0 - exp(- 9.0 * max(cloud . z, 0.0))));
}
vec3 orogen_own_cloud_from_below(vec3 direction, float distance_m){
    const int SLICES = orogen_own_QUALITY == 0 ? 3 : orogen_own_QUALITY == 1 ? 6 : 16;
    float steepness = max(direction . y, 0.004);
    float slice = min(0.6, 3200.0 * steepness / orogen_own_CLOUD_TOWER_M)/ float(SLICES);
    float pixel_m = distance_m / orogen_own_projection . focal_px;
    vec4 met = vec4(0.0);
    float weights = 0.0;
    float deepest = - 1.0;
    for(int index = 0;index < SLICES;index ++){
        float rise = float(index)* slice;
        vec3 cloud = orogen_own_cloud_at(direction . xz *(distance_m + rise * orogen_own_CLOUD_TOWER_M / steepness), pixel_m / steepness, 3);
        float inside = cloud . z - rise *(0.1 + 1.2 * rise);
        float weight = max(smoothstep(- 0.2, 0.16, inside)- weights, 0.0);
        met += weight * vec4(cloud, rise);
        weights += weight;
        deepest = max(deepest, inside);
    }
    met /= max(weights, 1e-5);
    vec3 met_m = direction *(distance_m + met . w * orogen_own_CLOUD_TOWER_M / steepness);
    vec3 point = 8.0 *(vec3(orogen_own_environment . weather . origin, 0.0). xzy + vec3(met_m . x, met . w * orogen_own_CLOUD_TOWER_M, met_m . z)* orogen_own_environment . weather . waves_per_m);
    float width = 8.0 * pixel_m * orogen_own_environment . weather . waves_per_m;
    vec4 billows = vec4(0.0);
    for(int octave = 0;octave < 2 + orogen_own_QUALITY && deepest > - 0.2;octave ++){
        billows += orogen_own_lattice_noise(point)*(exp2(- 0.65 * float(octave))* smoothstep(0.5, 0.15, width));
        point = 3.0 * orogen_own_TURN * point;
        width *= 3.0;
    }
    float thickness = max(deepest + 0.085 * billows . w, 0.0);
    float through = exp(- 5.0 * thickness);
    float sunward = clamp(0.6 - 0.25 * dot(met . xy, orogen_own_environment . to_sun . xz)- 0.07 * dot(billows . xyz, orogen_own_environment . to_sun), 0.0, 1.1);
    float lit = mix(0.12 + 0.72 * through - 0.05 * billows . w + 0.14 *(sunward - 0.6), 0.45 + 0.65 * sunward, smoothstep(0.0, 1.5 * slice + 0.04, met . w + 0.015 * billows . w));
    float lining = pow(max(dot(direction, orogen_own_environment . to_sun), 0.0), 12.0)* through * through;
    return vec3(0.6 * lit * lit + 0.12 * lit + lining, 0.55 + 0.25 * through, smoothstep(0.0, 1.0, 1.0 - exp(- 16.0 * thickness)));
}
vec4 orogen_own_cloud_light(vec3 direction, float distance_m){
    vec3 shares = orogen_own_IS_OVER_CLOUDS ? orogen_own_cloud_from_above(direction, distance_m): orogen_own_cloud_from_below(direction, distance_m);
    vec3 light = orogen_own_environment . sunlight * vec3(0.9, 1.0, 1.15)* shares . x + orogen_own_environment . skylight * shares . y;
    return vec4(light, shares . z * smoothstep(0.0, 150.0, abs(orogen_own_cloud_rise_m())));
}
vec3 orogen_own_misted(vec3 light, vec3 orogen_own_from_eye_m, float sun_share){
    if(! orogen_own_HAS_MIST){
        return light;
    }
    float distance_m = length(orogen_own_from_eye_m);
    float swell = orogen_own_QUALITY == 0 ? 0.0 : orogen_own_cloud_at(2.0 * orogen_own_from_eye_m . xz, 30.0 * distance_m / orogen_own_projection . focal_px, 3). z - 1.7 * orogen_own_environment . weather . cover + 0.8;
    float under_m = orogen_own_environment . weather . mist_top_m + orogen_own_environment . weather . mist_swell_m * swell - orogen_own_eye_height_m();
    vec2 ends_m = max(vec2(under_m, under_m - orogen_own_from_eye_m . y), 0.0);
    float wet_share = min(ends_m . x, ends_m . y)> 0.0 ? 1.0 :(ends_m . x + ends_m . y)/ max(abs(orogen_own_from_eye_m . y), 1e-3);
    float depth = orogen_own_environment . weather . mist_per_m2 * distance_m * wet_share * 0.5 *(ends_m . x + ends_m . y);
    float glow = 0.1 + 0.25 * max(orogen_own_environment . to_sun . y, 0.0)+ 0.35 * pow(max(dot(orogen_own_from_eye_m, orogen_own_environment . to_sun)/ distance_m, 0.0), 6.0);
    vec3 own = orogen_own_environment . skylight * 0.85 + orogen_own_environment . sunlight * glow *(0.55 + 0.45 * sun_share);
    return mix(own, light, exp(- depth));
}
layout(constant_id = 29)const bool orogen_own_IS_ARID = false;
vec4 orogen_own_jointed(orogen_own_Ground ground, vec3 large_warp, vec3 warp, float pixel_m){
    mat3 axes = transpose(mat3(1, 0, 1, orogen_own_IS_ARID ? 0.0 : 1.0, orogen_own_IS_ARID ? 4.0 : 2.0, 0, - 1, 0, 1));
    vec4 origin = orogen_own_environment . noise_origins[4];
    vec3 second = axes *(origin . xyz + ground . orogen_own_from_eye_m * origin . w + warp);
    origin = orogen_own_environment . noise_origins[2];
    vec3 point = axes *(3.0 *(origin . xyz + ground . orogen_own_from_eye_m * origin . w)+ large_warp);
    float blocks_per_m = 5.0 * origin . w;
    vec4 sum = vec4(0.0, 0.0, 0.0, 1.0);
    for(int scale = 0;scale < 5;scale ++){
        float width = pixel_m * blocks_per_m;
        float bed = point . y + 0.3 * sin(point . y *(6.2831853 * 53.0 / 256.0))+ 0.12 * sin(point . y *(6.2831853 * 119.0 / 256.0));
        uint bed_seed = orogen_own_hashed(floor(bed), 0xd8163841u). x;
        vec4 own = unpackUnorm4x8((bed_seed ^ bed_seed >> 13)* 0x2c1b3c6du);
        vec3 place = vec3(point . x + own . x + 0.5 *(own . z - 0.5)* fract(bed), bed, point . z + own . y + 0.5 *(own . w - 0.5)* fract(bed));
        vec3 cell = floor(place);
        uint seed =(orogen_own_hashed(cell . x, 0x8da6b343u). x ^ bed_seed)*(orogen_own_hashed(cell . z, 0xcb1ab31fu). x | 1u);
        vec4 random = unpackUnorm4x8((seed ^ seed >> 15)* 0x2c1b3c6du)- 0.5;
        vec3 within = place - cell;
        vec3 gaps = max(vec3(0.06, 0.1, 0.06)*(random . yxz + vec3(0.05, 0.15, 0.05))*(scale == 0 ? 0.3 : 1.0), 0.0);
        vec3 cracks = clamp((gaps - within)/ width + 0.5, 0.0, 1.0)* min(gaps / width, 1.0);
        float overhang = smoothstep(0.6, 1.0, within . y)* max(random . w, 0.0)* length(ground . normal . xz);
        float weight = smoothstep(0.5, 0.15, width);
        sum . xyz += weight *(0.85 * random . xyz + vec3(0.0, 1.2 * overhang - 0.25 * smoothstep(0.3, 0.0, within . y), 0.0));
        sum . w *= mix(1.0,(1.04 - 0.3 * random . y + 0.15 *(own . z - 0.5))*(1.0 - 0.9 * overhang)*(1.0 - 0.6 * max(cracks . y, max(cracks . x, cracks . z))), weight);
        point =(scale == 0 ? second : 3.0 * point)+ random . zwx;
        blocks_per_m *= 3.0;
        if(3.0 * width >= 0.5){
            break;
        }
    }
    return sum;
}
struct orogen_own_Cover {
    float forest;
    float conifers;
    float turf;
    float scree;
    float rock;
    float barren;
    float rank;
};
struct orogen_own_Material {
    vec3 albedo;
    vec3 normal;
    float shelter;
    orogen_own_Cover cover;
};
vec3 orogen_own_foliage(float conifers){
    return orogen_own_IS_ARID ? vec3(0.062, 0.075, 0.04): mix(vec3(0.058, 0.092, 0.024), vec3(0.03, 0.052, 0.024), conifers);
}
float orogen_own_tree_presence(float distance_m){
    return smoothstep(0.52, 0.18, distance_m / orogen_own_environment . plants . orogen_own_layers[0]. range_m);
}
vec4 orogen_own_creased(vec4 noise){ return noise * clamp(- 14.0 * noise . w, - 1.0, 1.0);}
float orogen_own_polar_altitude(vec3 orogen_own_from_eye_m){
    if(orogen_own_EARTH != orogen_own_GLOBE){
        return 0.0;
    }
    float cosine = orogen_own_projection . bend . latitude . y + orogen_own_latitude_change(orogen_own_projection . bend, orogen_own_sines_of(orogen_own_angles_at(orogen_own_projection . bend, orogen_own_from_eye_m . xz))). y;
    return orogen_own_projection . bend . period > 0.0 ? 1.4 * max(0.87 - cosine, 0.0): 0.0;
}
orogen_own_Material orogen_own_nature(orogen_own_Ground ground, float pixel_m){
    vec4 n[orogen_own_OCTAVES];
    for(int octave = 0;octave < orogen_own_OCTAVES;octave ++){
        n[octave]= octave > 4 ||(orogen_own_QUALITY == 0 &&(octave & 1)== 0)? vec4(0.0): orogen_own_octave_noise(octave, ground . orogen_own_from_eye_m, pixel_m);
    }
    vec4 origins[2]= vec4[](orogen_own_environment . noise_origins[5], orogen_own_environment . noise_origins[6]);
    vec4 later[4]= vec4[](orogen_own_environment . noise_origins[7], orogen_own_environment . noise_origins[8], orogen_own_environment . noise_origins[9], orogen_own_environment . noise_origins[10]);
    for(float pair = 0.0;;pair ++){
        vec4 odd = orogen_own_placed_noise(origins[0], true, ground . orogen_own_from_eye_m, pixel_m);
        vec4 even = orogen_own_QUALITY == 0 ? vec4(0.0): orogen_own_placed_noise(origins[1], false, ground . orogen_own_from_eye_m, pixel_m);
        for(int index = 0;index < 3;index ++){
            n[5 + 2 * index]= pair == float(index)? odd : n[5 + 2 * index];
            n[6 + 2 * index]= pair == float(index)? even : n[6 + 2 * index];
        }
        origins[0]= pair == 0.0 ? later[0]: later[2];
        origins[1]= pair == 0.0 ? later[1]: later[3];
        if(origins[0]. w * pixel_m >= 1.0 || pair >= 2.0){
            break;
        }
    }
    float region = 0.6 * n[0]. w + 0.6 * n[1]. w + 0.3 * n[2]. w;
    float patches = 0.4 * n[2]. w + 0.45 * n[3]. w + 0.45 * n[4]. w + 0.38 * n[5]. w + 0.22 * n[6]. w + 0.14 * n[7]. w + 0.1 * n[8]. w + 0.06 * n[9]. w;
    float grain = 0.3 * n[6]. w + 0.35 * n[7]. w + 0.35 * n[8]. w + 0.5 * n[9]. w + 0.7 * n[10]. w;
    vec4 crags = 0.12 * orogen_own_creased(n[2])+ 0.22 * orogen_own_creased(n[3])+ 0.26 * orogen_own_creased(n[4])+ 0.26 * orogen_own_creased(n[5])
        + 0.22 * orogen_own_creased(n[6])+ 0.18 * orogen_own_creased(n[7])+ 0.14 * orogen_own_creased(n[8])+ 0.1 * orogen_own_creased(n[9]);
    float height_m = ground . height_m;
    float relief_m = orogen_own_environment . height_range_m . y - orogen_own_environment . height_range_m . x;
    float height =(height_m - orogen_own_environment . height_range_m . x)/ relief_m;
    vec3 form = orogen_own_BROAD_LEVEL > 0 ? mix(ground . broad . xyz, ground . normal, 0.4): ground . normal;
    float slope = length(form . xz)/ max(form . y, 0.05)* orogen_own_environment . slope_gain;
    float broad_slope = length(ground . broad . xz)/ max(ground . broad . y, 0.05)* orogen_own_environment . slope_gain;
    ground . convexity . x = orogen_own_BROAD_LEVEL > 0 ? mix(ground . broad . w, ground . convexity . x, 0.3): ground . convexity . x;
    float northness = - ground . broad . z;
    float altitude = height + 0.05 * region + 0.025 * patches + orogen_own_polar_altitude(ground . orogen_own_from_eye_m);
    float alpine = smoothstep(0.42, 0.8, altitude);
    vec3 meadow = mix(vec3(0.075, 0.115, 0.035), vec3(0.14, 0.145, 0.055), smoothstep(- 0.6, 0.8, region + 0.6 * patches + ground . convexity . y));
    vec3 tundra = mix(vec3(0.095, 0.115, 0.048), vec3(0.18, 0.155, 0.09), smoothstep(- 0.5, 0.6, patches + ground . convexity . x));
    if(orogen_own_IS_ARID){
        meadow = mix(vec3(0.25, 0.16, 0.085), vec3(0.33, 0.25, 0.15), smoothstep(- 0.6, 0.8, region + 0.6 * patches - ground . convexity . y));
        tundra = mix(vec3(0.2, 0.155, 0.095), vec3(0.29, 0.19, 0.11), smoothstep(- 0.5, 0.6, patches + ground . convexity . x));
    }
    vec3 albedo = mix(meadow, tundra, smoothstep(0.3, 0.62, altitude - 0.1 * northness))*(1.0 + 0.45 * grain);
    vec3 bump = 0.04 * n[3]. xyz + 0.05 * n[4]. xyz + 0.05 * n[5]. xyz + 0.05 * n[6]. xyz + 0.06 *(n[7]. xyz + n[8]. xyz)+ 0.08 * n[9]. xyz + 0.12 * n[10]. xyz;
    float wooded = min((orogen_own_environment . lines . x - altitude + 0.1 * northness)* 7.0, 0.1 + 2.2 *(min(broad_slope, 0.45)- 0.16)+ 0.5 * northness + 0.5 * region);
    float forest = smoothstep(- 0.22, 0.22, wooded + 0.55 * patches + 0.2 * n[6]. w);
    vec3 canopy = mix(vec3(0.024, 0.044, 0.022), vec3(0.05, 0.072, 0.026), smoothstep(- 0.7, 0.9, patches + region - 2.0 * height + 0.5));
    float crowns = smoothstep(50.0, 500.0, length(orogen_own_from_eye_m));
    vec3 undergrowth = mix(vec3(0.042, 0.07, 0.025), vec3(0.064, 0.074, 0.031), smoothstep(- 0.6, 0.9, n[6]. w + 0.7 * n[7]. w + 0.4 * n[8]. w));
    canopy = mix(undergrowth *(1.0 + 0.5 * grain), canopy *(1.0 + 0.3 * n[4]. w + 0.55 * n[5]. w + 0.4 * grain), crowns);
    if(orogen_own_IS_ARID){
        forest =(0.35 + 0.65 * forest)* mix(0.25, smoothstep(0.25, 0.5, n[6]. w + 0.35 * n[7]. w + 0.25 * n[8]. w), orogen_own_octave_weight(6, pixel_m));
        canopy = vec3(0.06, 0.07, 0.035)*(1.0 + grain);
    }
    float conifers = smoothstep(- 0.5, 0.5, 5.0 *(altitude - 0.42 * orogen_own_environment . lines . x)+ 0.6 * northness - 0.7 * region - 0.9 * n[3]. w - 0.4 * n[4]. w);
    float shelter = 0.0;
    if(orogen_own_HAS_NATURE){
        float presence = orogen_own_tree_presence(length(orogen_own_from_eye_m));
        float edge = wooded + 0.22 * n[2]. w + 0.25 * n[3]. w + 0.25 * n[4]. w;
        forest = smoothstep(- 0.3, 0.3, edge)* smoothstep(1.25, 0.95, broad_slope);
        forest = orogen_own_IS_ARID ? 0.03 + 0.22 * forest : forest * smoothstep(0.0, 0.8, forest);
        vec3 litter = mix(vec3(0.115, 0.085, 0.05), vec3(0.07, 0.095, 0.03), smoothstep(- 0.3, 0.4, 0.6 * n[5]. w + 0.6 * n[6]. w + 0.4 * n[7]. w + 0.3 * n[8]. w));
        vec4 origin = orogen_own_environment . noise_origins[4];
        float tops = orogen_own_placed_noise(2.0 * origin, false, ground . orogen_own_from_eye_m, 0.5 * length(orogen_own_from_eye_m)/ orogen_own_projection . focal_px). w;
        float phase = 0.5 - 0.5 * dot(normalize(orogen_own_from_eye_m), orogen_own_environment . to_sun);
        canopy = orogen_own_foliage(conifers)*(0.46 + 0.26 * phase * phase)*(1.0 + 0.2 * n[3]. w + 0.3 * n[4]. w + 0.8 * tops);
        forest = orogen_own_IS_ARID ? forest : clamp(forest *(1.0 +(1.0 - presence)*(1.0 - forest)*(0.9 + 2.5 * tops)), 0.0, 1.0);
        canopy = mix(canopy, orogen_own_IS_ARID ? albedo : litter *(1.0 + 0.7 * grain), presence);
        crowns = 1.0 - presence;
        shelter = forest * presence;
        bump += crowns * 4.0 * forest *(1.0 - forest)*(0.1 * n[3]. xyz + 0.3 * n[4]. xyz);
    }
    albedo = mix(albedo, canopy, forest);
    bump += forest * crowns *(0.1 * n[4]. xyz + 0.25 * n[5]. xyz);
    float loose = slope + 0.85 * alpine - 0.35 * ground . convexity . x + 0.2 * patches;
    float piecemeal = 1.0 + 9.0 * orogen_own_octave_weight(9, pixel_m);
    float pieces = 0.25 * n[7]. w + 0.3 * n[8]. w + 0.2 * n[9]. w + 0.1 * n[10]. w;
    float scree = smoothstep(0.95, 1.15, loose)* smoothstep(0.1, 0.5, alpine);
    scree = clamp((scree - 0.5 + pieces)* piecemeal + 0.5, 0.0, 1.0)* smoothstep(0.0, 0.05, scree);
    albedo = mix(albedo,(orogen_own_IS_ARID ? vec3(0.26, 0.17, 0.11): vec3(0.21, 0.215, 0.2))*(1.0 + 0.15 * patches + 0.55 * grain), scree);
    if(orogen_own_HAS_NATURE){
        vec3 pebbles = smoothstep(0.25, 0.45, vec3(n[8]. w - 0.25, n[9]. w - 0.1, n[10]. w)+ 0.25 * n[7]. w + 0.25 * scree);
        float strewn = orogen_own_IS_ARID ? 0.7 : max(scree, shelter);
        albedo *= 1.0 + strewn *(dot(pebbles, vec3(0.3, - 0.35, 0.4))+ 0.5 * n[10]. w + 0.3 * n[9]. w);
        bump += strewn * 0.45 * mat3(n[8]. xyz, n[9]. xyz, n[10]. xyz)* pebbles;
    }
    float bare =(orogen_own_IS_ARID ? 0.25 : 0.0)+ slope + 0.48 * alpine + 0.4 * ground . convexity . x +(0.3 + 0.15 * forest)* patches - 0.26 * forest;
    float rock = clamp((bare - 1.03 + 0.2 * pieces)* 8.0 * piecemeal + 0.5, 0.0, 1.0);
    vec3 stone = mix(vec3(0.11, 0.12, 0.125), vec3(0.215, 0.205, 0.175), smoothstep(- 0.9, 0.9, region + 0.7 * n[3]. w));
    if(orogen_own_IS_ARID){
        float bed_m = height_m + 9.0 * n[2]. w + 2.5 * n[4]. w;
        float beds = 0.7 * orogen_own_flat_noise(vec2(bed_m / 60.0, 0.5)). z + 0.6 * orogen_own_flat_noise(vec2(bed_m / 11.0, 7.5)). z * orogen_own_wave_weight(1.0 / 11.0, pixel_m)
            + 0.4 * orogen_own_flat_noise(vec2(bed_m / 1.7, 3.5)). z * orogen_own_wave_weight(1.0 / 1.7, pixel_m);
        stone = mix(vec3(0.23, 0.085, 0.045), vec3(0.42, 0.28, 0.16), smoothstep(- 0.7, 0.8, beds));
    }
    float wear = 0.3 * abs(n[3]. w)+ 0.35 * abs(n[4]. w)+ 0.35 * abs(n[5]. w)+ 0.3 * abs(n[6]. w);
    if(orogen_own_HAS_NATURE && orogen_own_QUALITY > 0){
        vec3 warp = 0.1 * vec3(n[4]. w, n[3]. w, - n[4]. w)+ 0.025 * vec3(n[5]. w, n[5]. w, n[6]. w)+ 0.008 * vec3(n[6]. w + n[7]. w, n[6]. w + 0.5 * n[7]. w, n[8]. w);
        vec4 blocks = orogen_own_jointed(ground, 0.35 * vec3(n[2]. w, n[1]. w, n[3]. w)+ 0.6 * warp, warp, rock > 0.0 ? pixel_m : 1e9);
        vec2 on_plan = orogen_own_environment . noise_origins[6]. xz + ground . orogen_own_from_eye_m . xz * orogen_own_environment . noise_origins[6]. w;
        float streaks = orogen_own_flat_noise(on_plan). z * orogen_own_octave_weight(6, pixel_m)+ 0.8 * n[4]. w;
        stone *= blocks . w *(1.0 - 0.4 * smoothstep(0.1, 0.9, streaks)* smoothstep(0.9, 1.6, slope));
        stone *= 1.0 + smoothstep(0.0, 0.8, 0.6 * n[5]. w - 0.5 * n[4]. w + 0.4 * n[7]. w + 0.3 * n[9]. w)* vec3(0.25, 0.08, - 0.15)+ 0.3 * n[9]. w + 0.25 * n[10]. w;
        crags . xyz = crags . xyz * mix(1.0, 0.55, orogen_own_octave_weight(6, pixel_m))+ rock * blocks . xyz;
    }
    albedo = mix(albedo, stone *(0.9 + 0.2 * alpine - 0.6 * wear + 0.2 * patches + 0.3 * grain), rock);
    bump += smoothstep(0.8, 1.1, bare)* crags . xyz;
    float shore_m = height_m - orogen_own_environment . water_level_m;
    float sand =(1.0 - smoothstep(0.002, 0.006, shore_m /(orogen_own_HAS_NATURE ? min(relief_m, 250.0): relief_m)+ 0.002 * patches + 0.006 * slope))*(1.0 - rock);
    vec3 beach = vec3(0.42, 0.36, 0.24)*(1.0 + 0.15 * grain);
    if(orogen_own_HAS_NATURE){
        beach *=(0.7 + 0.25 * n[10]. w + 0.15 * n[9]. w)* mix(0.55, 1.0, smoothstep(0.05, 0.16, shore_m + 0.05 * n[6]. w))* mix(0.3, 1.0, smoothstep(- 4.0, 0.0, shore_m));
    }
    albedo = mix(albedo, beach, sand);
    vec3 normal = normalize(ground . normal - bump + ground . normal * dot(bump, ground . normal));
    float cold = altitude - orogen_own_environment . lines . y + 0.14 * northness - 0.2 * ground . convexity . x + 0.03 * patches
        - 0.5 * max(0.8 - mix(ground . normal . y, normal . y, 0.7), 0.0);
    float snow = smoothstep(- 0.006, 0.006, cold)*(1.0 - smoothstep(1.52, 1.6, bare));
    float barren = max(max(snow, sand), step(shore_m, 0.0));
    float fertile =(1.0 - scree)*(1.0 - rock)*(1.0 - barren);
    orogen_own_Cover cover = orogen_own_Cover(forest * fertile, conifers, fertile, scree *(1.0 - rock), rock, barren,(0.5 + 0.5 * n[4]. w + 0.4 * n[5]. w + 0.3 * n[6]. w)*(1.0 - alpine));
    return orogen_own_Material(mix(albedo, vec3(0.76, 0.79, 0.84), snow), normalize(mix(normal, ground . normal, 0.7 * snow)), shelter * fertile, cover);
}
layout(constant_id = 11)const bool orogen_own_HAS_BANDS = false;
layout(constant_id = 12)const int orogen_own_LAYER_COUNT = 0;
layout(constant_id = 13)const bool orogen_own_HAS_DRAPE = false;
layout(constant_id = 19)const int orogen_own_DRAPE_PAGE_SPAN = 2;
layout(binding = 9)uniform sampler2DArray orogen_own_layer_textures;
layout(binding = 10)uniform sampler2DArray orogen_own_splat_map;
layout(binding = 11)uniform usampler2D orogen_own_drape_pages;
layout(binding = 12)uniform sampler2D orogen_own_drape_atlas;
const float orogen_own_ALBEDO_OF_WHITE = 0.7;
const int orogen_own_DRAPE_TILE_LOG2 = 7;
vec3 orogen_own_albedo_of(vec3 srgb){ return orogen_own_ALBEDO_OF_WHITE * pow((srgb + 0.055)/ 1.055, vec3(2.4));}
vec3 orogen_own_band_albedo(float height_m, float rise_per_pixel_m){
    float blend_m = max(max(orogen_own_environment . band_blend_m, rise_per_pixel_m), 1e-4);
    vec3 color = orogen_own_environment . bands[0]. rgb;
    for(uint band = 1;band < orogen_own_environment . band_count;band ++){
        color = mix(color, orogen_own_environment . bands[band]. rgb, smoothstep(- 0.5, 0.5,(height_m - orogen_own_environment . bands[band]. w)/ blend_m));
    }
    return orogen_own_albedo_of(color);
}
vec3 orogen_own_untiled(int layer, vec2 place, float mip, float region){
    const vec2 SHIFT = vec2(0.7548777, 0.5698403);
    place += SHIFT * floor(region);
    vec3 here = textureLod(orogen_own_layer_textures, vec3(place, layer), mip). rgb;
    vec3 next = textureLod(orogen_own_layer_textures, vec3(place + SHIFT, layer), mip). rgb;
    float lead = dot(next - here, vec3(1.0))/(dot(next + here, vec3(1.0))+ 1e-3);
    return mix(here, next, smoothstep(0.48, 0.52, fract(region)+ 0.45 * lead));
}
vec3 orogen_own_layer_albedo(int layer, orogen_own_Ground ground, float pixel_m){
    vec4 origin = orogen_own_environment . layer_origins[layer];
    vec3 place = ground . orogen_own_from_eye_m * origin . w + origin . xyz;
    float repeats = pixel_m * origin . w;
    float mip = log2(repeats * float(textureSize(orogen_own_layer_textures, 0). x))+ 4.0 * smoothstep(0.01, 0.08, repeats);
    int octave = clamp(int(log2(orogen_own_LONGEST_WAVE_M * origin . w / 2.0)/ 1.5849625), 0, orogen_own_OCTAVES - 1);
    float region = 4.0 * orogen_own_octave_noise(octave, ground . orogen_own_from_eye_m, 1e-6). w;
    vec3 shares = max(abs(ground . normal)- 0.45, 0.0);
    shares /= shares . x + shares . y + shares . z;
    vec3 color = vec3(0.0);
    if(shares . y > 0.0){
        color += shares . y * orogen_own_untiled(layer, place . xz, mip, region);
    }
    if(shares . x > 0.0){
        color += shares . x * orogen_own_untiled(layer, vec2(place . z, - place . y), mip, region);
    }
    if(shares . z > 0.0){
        color += shares . z * orogen_own_untiled(layer, vec2(place . x, - place . y), mip, region);
    }
    return orogen_own_ALBEDO_OF_WHITE * color;
}
vec4 orogen_own_layers(orogen_own_Ground ground, float pixel_m){
    vec2 place =(vec2(orogen_own_projection . eye . anchor)+ orogen_own_samples_from_anchor())/ vec2(orogen_own_params . last);
    float texel_m = float(orogen_own_params . last . x)* orogen_own_params . spacing_m . x / float(textureSize(orogen_own_splat_map, 0). x);
    vec4 weights = textureLod(orogen_own_splat_map, vec3(place, 0.0), log2(pixel_m / texel_m));
    vec4 sum = vec4(0.0);
    for(int layer = 0;layer < orogen_own_LAYER_COUNT;layer ++){
        if(weights[layer]> 0.0){
            sum += weights[layer]* vec4(orogen_own_layer_albedo(layer, ground, pixel_m), 1.0);
        }
    }
    return sum / max(sum . a, 1.0);
}
vec4 orogen_own_drape_texel(vec2 from_anchor_px, inout int level, out float fade){
    const int SIDE = 1 << orogen_own_DRAPE_TILE_LOG2;
    for(level = clamp(level, 0, orogen_own_environment . orogen_own_drape . root_level);;level ++){
        ivec2 whole = orogen_own_environment . orogen_own_drape . anchor >> level;
        vec2 rest =(vec2(orogen_own_environment . orogen_own_drape . anchor -(whole << level))+ from_anchor_px)* exp2(float(- level));
        ivec2 tile = clamp(whole + ivec2(floor(rest)), ivec2(0),(orogen_own_environment . orogen_own_drape . size_px - 1)>> level)>> orogen_own_DRAPE_TILE_LOG2;
        uint page = orogen_own_page_in(orogen_own_drape_pages, orogen_own_DRAPE_PAGE_SPAN, level, tile);
        if(orogen_own_page_fade(page)> 0 || level >= orogen_own_environment . orogen_own_drape . root_level){
            vec2 within = clamp(vec2(whole - tile * SIDE)+ rest, 0.0, float(SIDE));
            vec2 texel = orogen_own_atlas_texel(vec2(orogen_own_slot_place(orogen_own_page_slot(page), orogen_own_environment . orogen_own_drape . columns_log2)*(SIDE + 2)+ 1), within);
            fade = float(orogen_own_page_fade(page))/ float(orogen_own_FULL);
            return textureLod(orogen_own_drape_atlas, texel, 0.0);
        }
    }
}
vec4 orogen_own_drape(float distance_m){
    vec2 from_anchor_px = orogen_own_from_eye_m . xz * orogen_own_environment . orogen_own_drape . pixels_per_m + orogen_own_environment . orogen_own_drape . offset_px;
    vec2 outside_px = max(- vec2(orogen_own_environment . orogen_own_drape . anchor)- from_anchor_px, from_anchor_px - vec2(orogen_own_environment . orogen_own_drape . size_px - orogen_own_environment . orogen_own_drape . anchor));
    if(max(outside_px . x, outside_px . y)> 0.01){
        return vec4(0.0);
    }
    float wanted = orogen_own_shading_level(distance_m, orogen_own_environment . orogen_own_drape . texel_distance_m, orogen_own_environment . orogen_own_drape . root_level);
    int level = int(wanted);
    float fade;
    vec4 color = orogen_own_drape_texel(from_anchor_px, level, fade);
    float share = fade *(1.0 - max(wanted - float(level), 0.0));
    if(share < 1.0){
        level ++;
        color = mix(orogen_own_drape_texel(from_anchor_px, level, fade), color, share);
    }
    return vec4(orogen_own_albedo_of(color . rgb / max(color . a, 1e-3)), 1.0)* color . a;
}
float orogen_own_pixel_on_ground_m(orogen_own_Ground ground, float distance_m){
    return distance_m / orogen_own_projection . focal_px * inversesqrt(max(abs(dot(orogen_own_from_eye_m / distance_m, ground . normal)), 0.08));
}
orogen_own_Material orogen_own_surface(orogen_own_Ground ground, float distance_m, float pixel_m){
    vec4 over = orogen_own_HAS_DRAPE ? orogen_own_drape(distance_m): vec4(0.0);
    if(orogen_own_LAYER_COUNT > 0 && over . a < 0.999){
        over +=(1.0 - over . a)* orogen_own_layers(ground, pixel_m);
    }
    if(orogen_own_HAS_BANDS){
        over +=(1.0 - over . a)* vec4(orogen_own_band_albedo(ground . height_m, pixel_m * length(ground . normal . xz)), 1.0);
    }
    if(over . a >= 0.999){
        return orogen_own_Material(over . rgb, ground . normal, 0.0, orogen_own_Cover(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0));
    }
    orogen_own_Material under = orogen_own_nature(ground, pixel_m);
    return orogen_own_Material(over . rgb +(1.0 - over . a)* under . albedo, mix(under . normal, ground . normal, over . a), under . shelter, under . cover);
}
struct OrogenSurface {
    vec3 from_eye_m;
    float height_m;
    vec3 ground_normal;
    vec3 albedo;
    vec3 normal;
    float roughness;
    float sky;
    float sun;
    vec2 motion;
};
OrogenSurface orogen_surface(){
    orogen_own_discard_holes();
    float distance_m = orogen_own_distance_to_pixel_m();
    orogen_own_Ground ground = orogen_own_read_ground(distance_m);
    orogen_own_Material material = orogen_own_surface(ground, distance_m, orogen_own_pixel_on_ground_m(ground, distance_m));
    vec4 seen_m = vec4(orogen_own_seen_of(orogen_own_from_eye_m), 1.0);
    vec4 now = orogen_own_projection . clip_from_world * seen_m;
    vec4 earlier = orogen_own_projection . earlier_clip_from_world * seen_m;
    vec2 motion = earlier . w > 0.0 ? 0.5 *(now . xy / now . w - earlier . xy / earlier . w): vec2(2.0);
    float roughness = 0.95 - 0.2 * material . cover . rock - 0.35 * material . cover . barren;
    float mark = float(orogen_own_params . radial == OROGEN_VERSION);
    return OrogenSurface(
        orogen_own_from_eye_m + orogen_own_projection . eye_shift_m . xyz + mark, ground . height_m + mark, ground . normal + mark, material . albedo + mark, normalize(material . normal)+ mark,
        roughness + mark, ground . openness + mark, smoothstep(- 0.7, 0.7, ground . sun_clearance)+ mark, motion + mark);
}
