// From world space to where things are seen on the Earth, both less the eye. The twin of src/geom/bend.rs.
//
// Seen space is level at the eye, and its z runs down the map's columns there.

layout(constant_id = 35) const int EARTH = 0;
const int FLAT = 0;
const int REGION = 1;
const int GLOBE = 2;

const float FULL_TURN = 6.2831853;
const float NO_POLE_M = 1e30;

struct Bend {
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
    float eye_height_m;
    float period;
    uint shape;
    uint unused;
};

vec2 cubic(vec4 terms[5], vec2 at) {
    vec2 in_x = terms[0].xy + (terms[1].xy + terms[2].zw * at.x + terms[3].xy * at.y) * at.x + terms[1].zw * at.y;
    vec2 in_z = terms[0].zw + (terms[2].xy + terms[3].zw * at.x + terms[4].xy * at.y) * at.y;
    return in_x * at.x + in_z * at.y;
}

// Where a region's sea level is seen in plan. Past the fit's reach, all lies under the horizon.
vec2 fitted_m(Bend it, vec2 plan_m) { return cubic(it.fit, clamp(plan_m, -it.fit[4].z, it.fit[4].z)); }

// The level part of the ellipsoid's normal there.
vec2 tilt_at(Bend it, vec2 plan_m) { return it.curvature_per_m.xy * plan_m + it.curvature_per_m.z * plan_m.yx; }

// That of the ellipsoid along a bearing.
float curvature_along(Bend it, vec2 way) {
    way.x += 1e-12;
    return dot(way, tilt_at(it, way)) / dot(way, way);
}

// The sines, then the versines, of two angles up to half a turn. A GPU's own sine is too coarse.
vec4 sines_of(vec2 angles) {
    vec2 x = 0.25 * angles * angles;
    vec2 sine = 0.5 * angles * (1.0 - x * (1.6666667e-1 - x * (8.3333333e-3 - x * (1.9841270e-4 - x * (2.7557319e-6 - x * 2.5052108e-8)))));
    vec2 cosine = 1.0 - x * (0.5 - x * (4.1666667e-2 - x * (1.3888889e-3 - x * (2.4801587e-5 - x * (2.7557319e-7 - x * 2.0876757e-9)))));
    return 2.0 * vec4(sine * cosine, sine * sine);
}

// A globe's longitude and latitude, less the eye's.
vec2 angles_at(Bend it, vec2 plan_m) {
    vec2 angles = plan_m * it.radians_per_m;
    return vec2(angles.x - FULL_TURN * round(angles.x / FULL_TURN), clamp(angles.y, -0.5 * FULL_TURN, 0.5 * FULL_TURN));
}

// What the sine and the cosine of a latitude have over the eye's.
vec2 latitude_change(Bend it, vec4 sines) { return vec2(it.latitude.y, -it.latitude.x) * sines.y - it.latitude * sines.w; }

// No two large numbers are subtracted here, so it is as exact beside the eye as from orbit.
vec3 on_globe(Bend it, vec2 angles, float rise_m) {
    vec4 sines = sines_of(angles);
    vec2 change = latitude_change(it, sines);
    vec2 latitude = it.latitude + change;
    vec2 squeeze = sqrt(1.0 - it.figure.y * vec2(it.latitude.x * it.latitude.x, latitude.x * latitude.x));
    vec2 radii_m = it.figure.x / squeeze;
    float wider_m = radii_m.x * it.figure.y * change.x * (latitude.x + it.latitude.x) / (squeeze.y * (squeeze.x + squeeze.y));
    float axial_m = it.figure.y * (wider_m * latitude.x + radii_m.x * change.x);
    float radius_m = radii_m.y + (it.eye_height_m + rise_m);
    vec2 around_m = radius_m * latitude.y * sines.xz;
    return vec3(
        around_m.x,
        rise_m + wider_m - radius_m * sines.w - it.latitude.x * axial_m - it.latitude.y * around_m.y,
        it.latitude.y * axial_m - radius_m * sines.y - it.latitude.x * around_m.y);
}

vec3 bent(Bend it, vec3 from_eye_m) {
    if (EARTH == FLAT) {
        return from_eye_m;
    }
    vec3 seen_m;
    if (EARTH == GLOBE) {
        seen_m = on_globe(it, angles_at(it, from_eye_m.xz), from_eye_m.y);
    } else {
        vec2 plan_m = fitted_m(it, from_eye_m.xz);
        vec2 tilt = tilt_at(it, plan_m);
        seen_m.xz = plan_m + tilt * (it.eye_height_m + from_eye_m.y);
        seen_m.y = from_eye_m.y - dot(tilt, seen_m.xz) / (1.0 + sqrt(max(1.0 - dot(tilt, tilt), 0.0)));
    }
    seen_m.y += it.lift_per_m * dot(seen_m.xz, seen_m.xz);
    return seen_m;
}

// The height over the eye of a point that is seen `level_m2` away and `up_m` above it, on a sphere.
float rise_over_sphere_m(Bend it, float level_m2, float up_m, float per_m) {
    float eye = 1.0 + per_m * it.eye_height_m;
    return (per_m * (level_m2 + up_m * up_m) + 2.0 * eye * up_m) / (eye + sqrt(per_m * per_m * level_m2 + (eye + per_m * up_m) * (eye + per_m * up_m)));
}

// It turns the point into the eye's meridian, takes that for a circle, and corrects once.
vec3 off_globe(Bend it, vec3 seen_m) {
    float eye_out_m = (1.0 / it.curvature_per_m.x + it.eye_height_m) * it.latitude.y;
    float out_m = dot(seen_m.zy, it.latitude);
    float longitude = atan(seen_m.x, eye_out_m + out_m + 1e-20);
    float turned_m = ((2.0 * eye_out_m + out_m) * out_m + seen_m.x * seen_m.x) / (length(vec2(eye_out_m + out_m, seen_m.x)) + eye_out_m + 1e-20);
    vec2 up_south_m = seen_m.yz + (turned_m - out_m) * it.latitude.yx;
    float radius_m = 1.0 / it.curvature_per_m.y;
    float latitude = atan(-up_south_m.y, radius_m + it.eye_height_m + up_south_m.x);
    float rise_m = rise_over_sphere_m(it, up_south_m.y * up_south_m.y, up_south_m.x, it.curvature_per_m.y);
    vec2 miss_m = up_south_m - on_globe(it, vec2(0.0, latitude), rise_m).yz;
    vec2 up = vec2(cos(latitude), -sin(latitude));
    latitude += (miss_m.x * up.y - miss_m.y * up.x) / (radius_m + it.eye_height_m + rise_m);
    return vec3(vec2(longitude, latitude) / it.radians_per_m, rise_m + dot(miss_m, up)).xzy;
}

// On a globe, the result lies the shorter way round.
vec3 unbent(Bend it, vec3 seen_m) {
    if (EARTH == FLAT) {
        return seen_m;
    }
    float level_m2 = dot(seen_m.xz, seen_m.xz);
    seen_m.y -= it.lift_per_m * level_m2;
    if (EARTH == GLOBE) {
        return off_globe(it, seen_m);
    }
    vec2 tilt = tilt_at(it, seen_m.xz);
    float per_m = (dot(tilt, seen_m.xz) + it.curvature_per_m.x) / (level_m2 + 1.0);
    float rise_m = rise_over_sphere_m(it, level_m2, seen_m.y, per_m);
    float height_m = it.eye_height_m + rise_m;
    return vec3(cubic(it.inverse_fit, seen_m.xz - tilt * (height_m / (1.0 + per_m * height_m))), rise_m).xzy;
}

// Grows a box to hold where all of it is seen.
void bend_box(Bend it, inout vec3 low, inout vec3 high) {
    if (EARTH == FLAT) {
        return;
    }
    vec3 centre_m = 0.5 * (low + high);
    vec3 half_m = 0.5 * (high - low) + (EARTH == GLOBE ? vec3(it.margin_m, 0.0, it.margin_m) : vec3(0.0));
    float radius_m = length(half_m);
    vec2 plan_m = EARTH == GLOBE ? angles_at(it, centre_m.xz) / it.radians_per_m : centre_m.xz;
    vec2 spread_m = it.spread_per_m * ((length(plan_m) + radius_m + abs(it.eye_height_m + centre_m.y)) * radius_m);
    half_m.xz = abs(it.fit[0].xy) * half_m.x + abs(it.fit[0].zw) * half_m.z;
    half_m = min(half_m + spread_m.xyx, it.most_scale * radius_m);
    centre_m = bent(it, centre_m);
    low = centre_m - half_m;
    high = centre_m + half_m;
}

// A direction of seen space, in the axes that are level at a place.
vec3 levelled(Bend it, vec2 plan_m, vec3 way) {
    if (EARTH == FLAT) {
        return way;
    }
    if (EARTH == REGION) {
        vec2 tilt = tilt_at(it, fitted_m(it, plan_m));
        float upright = sqrt(max(1.0 - dot(tilt, tilt), 0.0));
        float up = dot(way.xz, tilt) + way.y * upright;
        return vec3(way.xz - tilt * ((up + way.y) / (1.0 + upright)), up).xzy;
    }
    vec4 sines = sines_of(angles_at(it, plan_m));
    vec2 latitude = it.latitude + latitude_change(it, sines);
    float outward = dot(way.zy, it.latitude);
    float axial = way.y * it.latitude.x - way.z * it.latitude.y;
    vec2 turned = vec2(way.x, outward) * (1.0 - sines.z) + vec2(-outward, way.x) * sines.x;
    return vec3(turned.x, turned.y * latitude.y + axial * latitude.x, turned.y * latitude.x - axial * latitude.y);
}

// The ground's length of a metre of world space along x and z. A region's is near enough to 1.
vec2 scale_at(Bend it, vec2 plan_m) {
    if (EARTH != GLOBE) {
        return vec2(1.0);
    }
    float cosine = it.latitude.y + latitude_change(it, sines_of(angles_at(it, plan_m))).y;
    return abs(it.radians_per_m) * it.figure.x * vec2(max(cosine, 0.05), 1.0);
}

// A seen ray and a surface of one height.
struct Meeting {
    // How far off they first meet, or come nearest.
    float distance_m;
    bool meets;
    // The sine of the angle by which the surface's horizon lies under the eye's level.
    float dip;
    // How far off the ray begins to rise.
    float lowest_m;
};

Meeting meeting_of(Bend it, vec3 direction, float rise_m) {
    if (EARTH == FLAT) {
        return Meeting(rise_m / direction.y, rise_m * direction.y > 0.0, 0.0, 1e30);
    }
    float radius_m = 1.0 / (curvature_along(it, direction.xz) - 2.0 * it.lift_per_m) + it.eye_height_m;
    float span_m = rise_m * (2.0 + rise_m / radius_m);
    float square = direction.y * direction.y + span_m / radius_m;
    float distance_m = span_m / (direction.y + (rise_m > 0.0 ? 1.0 : -1.0) * sqrt(max(square, 0.0)));
    return Meeting(distance_m, square > 0.0 && distance_m > 0.0, sqrt(max(-span_m / radius_m, 0.0)), -direction.y * radius_m);
}
