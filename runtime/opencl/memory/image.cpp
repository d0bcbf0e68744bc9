// The entry points that create images and answer queries about them.
#include <algorithm>

#include "runtime/engine/memory/box.h"
#include "runtime/opencl/entry.h"
#include "runtime/opencl/info_query.h"
#include "runtime/opencl/memory/memory.h"

namespace clscope::runtime::opencl {
namespace {

bool is_image_type(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

cl_image_format to_api(const ImageFormat& format) {
  return {format.channel_order, format.channel_type};
}

ImageLayout layout_of(const cl_image_format* format, const cl_image_desc* description) {
  require(format != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  ImageLayout layout{.format = {format->image_channel_order, format->image_channel_data_type}};
  layout.pixel_bytes = pixel_bytes(layout.format);
  require(layout.pixel_bytes > 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "channel order {:#x} with channel type {:#x} is not an image format",
          format->image_channel_order, format->image_channel_data_type);
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "the description is null");
  require(is_image_type(description->image_type), CL_INVALID_IMAGE_DESCRIPTOR,
          "{:#x} is not an image type", description->image_type);
  layout.type = ImageType{description->image_type};
  require(description->num_mip_levels == 0 && description->num_samples == 0,
          CL_INVALID_IMAGE_DESCRIPTOR, "num_mip_levels and num_samples must be 0");
  layout.extent[0] = description->image_width;
  if (layout.has_rows()) layout.extent[1] = description->image_height;
  if (layout.has_slices()) {
    layout.extent[2] = layout.is_array() ? description->image_array_size : description->image_depth;
  }
  return layout;
}

void check_extent(const Context& context, const ImageLayout& layout) {
  const auto [width, height, slices] = layout.extent;
  require(width > 0 && height > 0 && slices > 0, CL_INVALID_IMAGE_SIZE,
          "an image of {} x {} x {} is empty", width, height, slices);
  const bool fits = std::ranges::any_of(
      context.devices, [&](const Device* device) { return device->can_hold(layout); });
  const Device& first = *context.devices.front();
  const Size3 most = first.largest_image(layout.type);
  require(fits, CL_INVALID_IMAGE_SIZE,
          "an image of {} x {} x {} exceeds the {}'s limit of {} x {} x {} or of {} bytes", width,
          height, slices, first.product(), most[0], most[1], most[2],
          first.limits.allocation_bytes);
}

// The layout of the pixels that the host passes.
ImageLayout with_pitches(ImageLayout layout, std::size_t row_pitch, std::size_t slice_pitch) {
  const std::size_t row = layout.extent[0] * layout.pixel_bytes;
  layout.row_pitch = row_pitch == 0 ? row : row_pitch;
  require(layout.row_pitch >= row && layout.row_pitch % layout.pixel_bytes == 0 &&
              layout.row_pitch <= UINT32_MAX,
          CL_INVALID_IMAGE_DESCRIPTOR,
          "the row pitch {} is not a whole number of pixels of at least a row's {} bytes",
          row_pitch, row);
  const std::size_t slice = layout.row_pitch * layout.extent[1];
  layout.slice_pitch = slice_pitch == 0 || !layout.has_slices() ? slice : slice_pitch;
  require(layout.slice_pitch >= slice && layout.slice_pitch % layout.row_pitch == 0 &&
              layout.slice_pitch <= SIZE_MAX / layout.extent[2],
          CL_INVALID_IMAGE_DESCRIPTOR,
          "the slice pitch {} is not a whole number of rows of at least a slice's {} bytes",
          slice_pitch, slice);
  return layout;
}

// Makes an image a view of a buffer's bytes, or of another image's pixels in a new channel order.
void make_view(ApiMemory& view, const Ref<ApiMemory>& whole) {
  ImageLayout& layout = *view.image;
  require(!whole->pipe && whole->context == view.context, CL_INVALID_IMAGE_DESCRIPTOR,
          "the image needs a buffer of its own context");
  if (whole->image) {
    require(whole->image->type == ImageType::image2d && layout.type == ImageType::image2d &&
                whole->image->extent == layout.extent,
            CL_INVALID_IMAGE_DESCRIPTOR,
            "an image made from another must be 2D, and of the same size");
    require(whole->image->pixel_bytes == layout.pixel_bytes &&
                whole->image->format.channel_type == layout.format.channel_type,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "an image made from another may change only the channel order");
    layout = with_pitches(layout, whole->image->row_pitch, 0);
    view.size = whole->size;
  } else if (layout.has_rows()) {
    const std::size_t unit = kImageAlignmentPixels * layout.pixel_bytes;
    const bool is_borrowed = (whole->flags() & CL_MEM_USE_HOST_PTR) != 0;
    require(layout.row_pitch % unit == 0 &&
                (!is_borrowed || reinterpret_cast<std::uintptr_t>(whole->data()) % unit == 0),
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the row pitch, and a host pointer, must be multiples of {} pixels",
            kImageAlignmentPixels);
  }
  require(view.size <= whole->size, CL_INVALID_IMAGE_SIZE,
          "the image takes {} bytes, but its buffer has {}", view.size, whole->size);
  view.share(whole, 0);
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                    const cl_image_desc* description, void* host) {
  const auto image = std::make_shared<ApiMemory>();
  image->context = Context::from(context);
  image->context->require_images();
  check_memory_flags(flags);
  image->set_flags(flags);
  const ImageLayout layout = layout_of(format, description);
  const bool has_opencl_2 = image->context->has_opencl_2();
  const bool from_buffer =
      layout.type == ImageType::image1d_buffer ||
      (layout.type == ImageType::image2d && has_opencl_2 && description->buffer != nullptr);
  require(from_buffer || description->buffer == nullptr, CL_INVALID_IMAGE_DESCRIPTOR,
          "an image of this type cannot be made from another memory object");
  check_extent(*image->context, layout);
  if (!from_buffer) check_host_pointer(flags, host);
  require(host != nullptr || from_buffer ||
              (description->image_row_pitch == 0 &&
               (description->image_slice_pitch == 0 || !layout.has_slices())),
          CL_INVALID_IMAGE_DESCRIPTOR, "without a host pointer the pitches must be 0");
  const ImageLayout given =
      with_pitches(layout, description->image_row_pitch, description->image_slice_pitch);
  require(
      is_supported(layout.format, {has_opencl_2, layout.type, (flags & CL_MEM_WRITE_ONLY) != 0}),
      CL_IMAGE_FORMAT_NOT_SUPPORTED,
      "channel order {:#x} with channel type {:#x} is not in clGetSupportedImageFormats",
      format->image_channel_order, format->image_channel_data_type);
  image->image =
      (flags & CL_MEM_USE_HOST_PTR) != 0 || from_buffer ? given : with_pitches(layout, 0, 0);
  image->size = image->image->slice_pitch * layout.extent[2];

  if (from_buffer) {
    make_view(*image, ApiMemory::from(description->buffer, CL_INVALID_IMAGE_DESCRIPTOR));
    check_host_pointer(flags, host);
  } else {
    if (flags == 0) image->set_flags(CL_MEM_READ_WRITE);
    image->allocate(host);
    if ((flags & CL_MEM_COPY_HOST_PTR) != 0) {
      copy(Box::of_pixels(given, host), Box::of_pixels(*image->image, image->data()));
    }
  }
  return image->hand_out();
}

cl_mem create_image_with_properties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, const cl_image_format* format,
                                    const cl_image_desc* description, void* host) {
  require_no_properties(properties);
  return create_image(context, flags, format, description, host);
}

// OpenCL 1.1's calls take no image descriptor, and report a bad one as CL_INVALID_IMAGE_SIZE.
cl_mem create_old_image(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                        const cl_image_desc& description, void* host) {
  try {
    return create_image(context, flags, format, &description, host);
  } catch (const ApiError& error) {
    if (error.code() != CL_INVALID_IMAGE_DESCRIPTOR) throw;
    throw ApiError(CL_INVALID_IMAGE_SIZE, error.what());
  }
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       std::size_t width, std::size_t height, std::size_t row_pitch, void* host) {
  return create_old_image(context, flags, format,
                          {CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch}, host);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                       std::size_t width, std::size_t height, std::size_t depth,
                       std::size_t row_pitch, std::size_t slice_pitch, void* host) {
  require(depth != 1, CL_INVALID_IMAGE_SIZE, "clCreateImage3D needs a depth of at least 2");
  return create_old_image(context, flags, format,
                          {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row_pitch, slice_pitch},
                          host);
}

void get_supported_formats(cl_context handle, cl_mem_flags flags, cl_mem_object_type type,
                           cl_uint capacity, cl_image_format* formats, cl_uint* count_out) {
  const Ref<Context> context = Context::from(handle);
  check_memory_flags(flags &
                     ~(context->has_opencl_2() ? cl_mem_flags{CL_MEM_KERNEL_READ_AND_WRITE} : 0));
  require(is_image_type(type), CL_INVALID_VALUE, "{:#x} is not an image type", type);
  require(capacity > 0 || formats == nullptr, CL_INVALID_VALUE, "the list has room for no format");
  std::vector<ImageFormat> all;
  if (context->has_images())
    all = supported_formats(
        {context->has_opencl_2(), ImageType{type}, (flags & CL_MEM_READ_ONLY) == 0});
  const cl_uint count = all.size();
  if (formats != nullptr)
    std::transform(all.begin(), all.begin() + std::min(capacity, count), formats, to_api);
  if (count_out != nullptr) *count_out = count;
}

void get_image_info(cl_mem handle, cl_image_info name, std::size_t capacity, void* value,
                    std::size_t* size) {
  const Ref<ApiMemory> memory = ApiMemory::from(handle);
  require(memory->image.has_value(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
  const ImageLayout& image = *memory->image;
  const Answer answer{capacity, value, size};
  const auto size_if = [&](bool applies, std::size_t number) {
    answer.as<std::size_t>(applies ? number : 0);
  };
  switch (name) {
    case CL_IMAGE_FORMAT: return answer.as<cl_image_format>(to_api(image.format));
    case CL_IMAGE_ELEMENT_SIZE: return answer.as<std::size_t>(image.pixel_bytes);
    case CL_IMAGE_ROW_PITCH: return answer.as<std::size_t>(image.row_pitch);
    case CL_IMAGE_SLICE_PITCH: return size_if(image.has_slices(), image.slice_pitch);
    case CL_IMAGE_WIDTH: return answer.as<std::size_t>(image.extent[0]);
    case CL_IMAGE_HEIGHT: return size_if(image.has_rows(), image.extent[1]);
    case CL_IMAGE_DEPTH: return size_if(image.type == ImageType::image3d, image.extent[2]);
    case CL_IMAGE_ARRAY_SIZE: return size_if(image.is_array(), image.extent[2]);
    case CL_IMAGE_BUFFER: return answer.as<cl_mem>(memory->parent_handle());
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return answer.as<cl_uint>(0);
    default: reject_query(name);
  }
}

}  // namespace

void add_image_entries(cl_icd_dispatch& table) {
  CLSCOPE_ENTRY(clCreateImage, create_image);
  CLSCOPE_ENTRY(clCreateImageWithProperties, create_image_with_properties);
  CLSCOPE_ENTRY(clCreateImage2D, create_image_2d);
  CLSCOPE_ENTRY(clCreateImage3D, create_image_3d);
  CLSCOPE_ENTRY(clGetSupportedImageFormats, get_supported_formats);
  CLSCOPE_ENTRY(clGetImageInfo, get_image_info);
}

}  // namespace clscope::runtime::opencl
