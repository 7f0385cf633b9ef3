#!/usr/bin/env bash
# Prints AMD's instruction and register counts for the fragment shaders of one `orogen render`, in the
# order in which they are made. It needs no GPU. Usage: scripts/amd.sh OROGEN [RENDER FLAGS]
set -euo pipefail
# shellcheck source=scripts/packages.sh
. "$(dirname "$0")/packages.sh"

need build-essential libvulkan1 mesa-vulkan-drivers

scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# RADV compiles for a card that is not there, but has no memory for it and cannot run. This loader
# passes on what pipelines need, and pretends the rest.
cc -shared -fPIC -o "$scratch/libvulkan.so.1" -x c - \
  -DLOADER="\"$(cc -print-file-name=libvulkan.so.1)\"" <<'END'
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#define IS(wanted) (strcmp(name, wanted) == 0)
typedef void *Find(void *, const char *);
static Find *real(const char *name) { return dlsym(dlopen(LOADER, RTLD_NOW), name); }
static int succeed(void) { return 0; }
/* One memory type with every property, on one heap of 16 GiB. */
static void describe(void *_, int *out) { out[0] = out[65] = 1, out[1] = 15, out[2] = 0, out[67] = 4, out[68] = 1; }
/* A buffer's handle is its size, an image's is 0, and memory's is its address. */
static int create(void *_, long *info, void *__, long *out) { return *out = info[3], 0; }
static int create_image(void *_, void *info, void *__, long *out) { return *out = 0; }
static void measure(void *_, long size, long *out) { out[0] = size + 256, out[1] = 256, out[2] = 1; }
static int allocate(void *_, long *info, void *__, void **out) { return *out = calloc(info[2], 1), 0; }
static int map(void *_, void *memory, long offset, long size, int flags, void **out) { return *out = memory, 0; }
static void *of_device(void *device, const char *name) {
  if (IS("vkCreateBuffer")) return create;
  if (IS("vkCreateImage")) return create_image;
  if (IS("vkAllocateMemory")) return allocate;
  if (IS("vkMapMemory")) return map;
  if (strstr(name, "MemoryRequirements")) return measure;
  int is_needed = strstr(name, "Pipeline") || strstr(name, "Shader") || strstr(name, "Layout");
  return is_needed && !strstr(name, "Cmd") ? real("vkGetDeviceProcAddr")(device, name) : succeed;
}
void *vkGetInstanceProcAddr(void *instance, const char *name) {
  if (IS("vkGetDeviceProcAddr")) return of_device;
  if (IS("vkGetPhysicalDeviceMemoryProperties")) return describe;
  return real("vkGetInstanceProcAddr")(instance, name);
}
END

LD_LIBRARY_PATH=$scratch RADV_FORCE_FAMILY=navi21 RADV_DEBUG=shaderstats,nocache \
  "$1" render "${@:2}" --device radv -o "$scratch/blank.png" 2>&1 |
  awk '/Shader.*:$/ { pixel = /^Pixel/ } /^VGPRs/ { registers = $2 }
    pixel && /^Instructions/ { print $2 " instructions, " registers " registers" }'
