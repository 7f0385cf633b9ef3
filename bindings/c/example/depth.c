// Draws a terrain in a Vulkan loop of its own, with a render pass and no device feature, and writes its depth.
//
//   cc depth.c $(pkg-config --cflags --libs orogen vulkan) -o depth
//   ./depth dem.tif depth.pfm 300,900,3700 2000,300,2000

#include <math.h>
#include <orogen.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

enum { WIDTH = 640, HEIGHT = 360 };
static const double NEAR_M = 0.05;
static const VkFormat FORMATS[2] = {VK_FORMAT_R8G8B8A8_SRGB, VK_FORMAT_D32_SFLOAT};

static void fail(const char *cause) {
  fprintf(stderr, "error: %s\n", cause);
  exit(1);
}

#define VK(call) ((call) < VK_SUCCESS ? fail(#call) : (void)0)
#define OROGEN(call) ((call) != OROGEN_STATUS_OK ? fail(orogen_last_error()) : (void)0)

// What any engine already has.
typedef struct {
  VkInstance instance;
  VkPhysicalDevice physical;
  VkDevice device;
  VkQueue queue;
  VkCommandPool pool;
  VkCommandBuffer commands;
  VkRenderPass pass;
  VkFramebuffer framebuffer;
  VkImage images[2];
  VkImageView views[2];
  VkBuffer readback;
  VkDeviceMemory memories[3];
} Engine;

static void open_device(Engine *it) {
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
  VK(vkCreateInstance(&instance, NULL, &it->instance));
  uint32_t count = 1, family = 0;
  VK(vkEnumeratePhysicalDevices(it->instance, &count, &it->physical));
  if (count == 0) fail("there is no Vulkan device");
  VkQueueFamilyProperties families[16];
  count = 16;
  vkGetPhysicalDeviceQueueFamilyProperties(it->physical, &count, families);
  const VkQueueFlags needed = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
  while (family + 1 < count && (families[family].queueFlags & needed) != needed) family++;
  VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .queueFamilyIndex = family, .queueCount = 1, .pQueuePriorities = &(float){1}};
  VkDeviceCreateInfo device = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
  VK(vkCreateDevice(it->physical, &device, NULL, &it->device));
  vkGetDeviceQueue(it->device, family, 0, &it->queue);
  VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = family,
                                  .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
  VK(vkCreateCommandPool(it->device, &pool, NULL, &it->pool));
  VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                          .commandPool = it->pool, .commandBufferCount = 1};
  VK(vkAllocateCommandBuffers(it->device, &commands, &it->commands));
}

static VkDeviceMemory allocate(const Engine *it, VkMemoryRequirements needs, VkMemoryPropertyFlags flags) {
  VkPhysicalDeviceMemoryProperties all;
  vkGetPhysicalDeviceMemoryProperties(it->physical, &all);
  uint32_t type = 0;
  while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & flags) != flags) type++;
  VkMemoryAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                               .allocationSize = needs.size, .memoryTypeIndex = type};
  VkDeviceMemory memory;
  VK(vkAllocateMemory(it->device, &info, NULL, &memory));
  return memory;
}

static void make_images(Engine *it) {
  VkMemoryRequirements needs;
  for (int is_depth = 0; is_depth < 2; is_depth++) {
    VkImageCreateInfo image = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D, .format = FORMATS[is_depth],
        .extent = {WIDTH, HEIGHT, 1}, .mipLevels = 1, .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                 (is_depth ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT)};
    VK(vkCreateImage(it->device, &image, NULL, &it->images[is_depth]));
    vkGetImageMemoryRequirements(it->device, it->images[is_depth], &needs);
    it->memories[is_depth] = allocate(it, needs, 0);
    VK(vkBindImageMemory(it->device, it->images[is_depth], it->memories[is_depth], 0));
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .image = it->images[is_depth],
        .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = FORMATS[is_depth],
        .subresourceRange = {is_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VK(vkCreateImageView(it->device, &view, NULL, &it->views[is_depth]));
  }
  VkBufferCreateInfo buffer = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = sizeof(float) * WIDTH * HEIGHT, .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  VK(vkCreateBuffer(it->device, &buffer, NULL, &it->readback));
  vkGetBufferMemoryRequirements(it->device, it->readback, &needs);
  it->memories[2] = allocate(it, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  VK(vkBindBufferMemory(it->device, it->readback, it->memories[2], 0));
}

static void make_pass(Engine *it) {
  VkAttachmentDescription attachments[2];
  for (int index = 0; index < 2; index++) {
    attachments[index] = (VkAttachmentDescription){
        .format = FORMATS[index], .samples = VK_SAMPLE_COUNT_1_BIT, .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE, .finalLayout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL};
  }
  VkSubpassDescription subpass = {
      .colorAttachmentCount = 1,
      .pColorAttachments = &(VkAttachmentReference){0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL},
      .pDepthStencilAttachment = &(VkAttachmentReference){1, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL}};
  VkSubpassDependency before_copy = {
      .dstSubpass = VK_SUBPASS_EXTERNAL,
      .srcStageMask = VK_PIPELINE_STAGE_LATE_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
      .srcAccessMask = VK_ACCESS_DEPTH_STENCIL_ATTACHMENT_WRITE_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
      .dstStageMask = VK_PIPELINE_STAGE_TRANSFER_BIT, .dstAccessMask = VK_ACCESS_TRANSFER_READ_BIT};
  VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                 .attachmentCount = 2, .pAttachments = attachments,
                                 .subpassCount = 1, .pSubpasses = &subpass,
                                 .dependencyCount = 1, .pDependencies = &before_copy};
  VK(vkCreateRenderPass(it->device, &pass, NULL, &it->pass));
  VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, .renderPass = it->pass,
                                         .attachmentCount = 2, .pAttachments = it->views,
                                         .width = WIDTH, .height = HEIGHT, .layers = 1};
  VK(vkCreateFramebuffer(it->device, &framebuffer, NULL, &it->framebuffer));
}

static void close_engine(const Engine *it) {
  vkDestroyFramebuffer(it->device, it->framebuffer, NULL);
  vkDestroyRenderPass(it->device, it->pass, NULL);
  vkDestroyBuffer(it->device, it->readback, NULL);
  for (int index = 0; index < 2; index++) {
    vkDestroyImageView(it->device, it->views[index], NULL);
    vkDestroyImage(it->device, it->images[index], NULL);
  }
  for (int index = 0; index < 3; index++) vkFreeMemory(it->device, it->memories[index], NULL);
  vkDestroyCommandPool(it->device, it->pool, NULL);
  vkDestroyDevice(it->device, NULL);
  vkDestroyInstance(it->instance, NULL);
}

static void write_depth(const Engine *it, const char *path) {
  void *mapped;
  VK(vkMapMemory(it->device, it->memories[2], 0, VK_WHOLE_SIZE, 0, &mapped));
  FILE *file = fopen(path, "wb");
  if (!file) fail("the output cannot be written");
  fprintf(file, "Pf\n%d %d\n-1.0\n", WIDTH, HEIGHT);
  for (int row = HEIGHT - 1; row >= 0; row--) {
    for (int column = 0; column < WIDTH; column++) {
      float depth = ((const float *)mapped)[row * WIDTH + column];
      fwrite(&(float){depth > 0 ? (float)(NEAR_M / depth) : INFINITY}, sizeof(float), 1, file);
    }
  }
  if (ferror(file) || fclose(file) != 0) fail("the output cannot be written");
}

// It waits for each frame, so all before `number` have finished.
static void draw_frame(const Engine *it, OrogenRenderer *renderer, OrogenView *view, uint64_t number) {
  VkCommandBuffer commands = it->commands;
  VK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
  OROGEN(orogen_update(renderer, commands, number, number, 1.0f, &view, 1));
  OROGEN(orogen_select(renderer, commands, view));

  VkClearValue clear[2] = {{.color = {{0}}}, {.depthStencil = {0, 0}}};
  VkRenderPassBeginInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, .renderPass = it->pass,
                                .framebuffer = it->framebuffer, .renderArea = {{0, 0}, {WIDTH, HEIGHT}},
                                .clearValueCount = 2, .pClearValues = clear};
  vkCmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
  vkCmdSetViewport(commands, 0, 1, &(VkViewport){0, 0, WIDTH, HEIGHT, 0, 1});
  vkCmdSetScissor(commands, 0, 1, &pass.renderArea);
  OROGEN(orogen_draw(renderer, commands, view));
  OROGEN(orogen_draw_sky(renderer, commands, view));
  vkCmdEndRenderPass(commands);

  VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_DEPTH_BIT, 0, 0, 1}, .imageExtent = {WIDTH, HEIGHT, 1}};
  vkCmdCopyImageToBuffer(commands, it->images[1], VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, it->readback, 1, &all);
  VK(vkEndCommandBuffer(commands));
  VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
  VK(vkQueueSubmit(it->queue, 1, &submit, VK_NULL_HANDLE));
  VK(vkQueueWaitIdle(it->queue));
}

int main(int count, char **words) {
  double eye[3], aim[3];
  if (count != 5 || sscanf(words[3], "%lf,%lf,%lf", eye, eye + 1, eye + 2) != 3 ||
      sscanf(words[4], "%lf,%lf,%lf", aim, aim + 1, aim + 2) != 3) {
    fail("give a terrain, a PFM to write, the eye's X,Y,Z, and those of the point to look at");
  }
  OrogenTerrain *terrain;
  OROGEN(orogen_terrain_open(words[1], &terrain));
  Engine engine;
  open_device(&engine);
  make_images(&engine);
  make_pass(&engine);

  OrogenDevice *device;
  OrogenRenderer *renderer;
  OrogenView *view;
  OrogenTarget target = {.color_formats = {(int32_t)FORMATS[0]}, .depth_format = (int32_t)FORMATS[1],
                         .render_pass = (uint64_t)engine.pass};
  OROGEN(orogen_device_new((OrogenLoader)vkGetInstanceProcAddr, engine.instance, engine.physical, engine.device,
                           false, 0, &device));
  OROGEN(orogen_renderer_new(device, terrain, 0, &renderer));
  OROGEN(orogen_view_new(renderer, &target, &view));
  OROGEN(orogen_view_set(view, "deferred_shading", 1));
  OROGEN(orogen_view_look_at(view, eye, aim, 60, NEAR_M, WIDTH, HEIGHT));
  OROGEN(orogen_prepare(renderer, view));

  // Detail streams in. The frame after it has settled is the finished one.
  double settled = 0;
  for (uint64_t number = 0;; number++) {
    draw_frame(&engine, renderer, view, number);
    OROGEN(orogen_take_load_error(renderer));
    if (settled > 0) break;
    OROGEN(orogen_renderer_get(renderer, "settled", &settled));
  }
  write_depth(&engine, words[2]);

  orogen_view_free(view);
  orogen_renderer_free(renderer);
  orogen_device_free(device);
  orogen_terrain_free(terrain);
  close_engine(&engine);
  return 0;
}
