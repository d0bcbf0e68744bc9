// Builds a Device from layers: generation, chip, product, users' files, then settings.
#pragma once

#include <string>
#include <string_view>

#include "arch/built_in.h"
#include "arch/device.h"

namespace clscope::arch {

inline constexpr int kDeviceFormat = 1;

bool is_device_path(std::string_view name);  // Rather than the name of a product.

// Each throws DeviceError.
Device read_product(const Product& product);
Device read_user_file(const std::string& path);
Device read_user_text(std::string_view text, const std::string& origin);
void apply_setting(Device& device, std::string_view setting);
// Fills in what the memory type supplies, and refuses an incomplete or impossible card.
void complete(Device& device);

}  // namespace clscope::arch
