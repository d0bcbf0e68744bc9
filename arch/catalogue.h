// Finds and loads cards: the built-in products, and users' device files that extend them.
#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "arch/device.h"

namespace clscope::arch {

inline constexpr std::string_view kDefaultDevice = "Radeon RX 5700 XT";

// An unknown or ambiguous name, a bad file or setting, or an impossible card. The message is whole:
// it has the place, the cause, and the nearest names or the candidates.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// `name` is a product in any spelling ("hd5870"), or the path of a TOML file. Each setting is
// "KEY=VALUE". Throws DeviceError.
Device load_device(std::string_view name, std::span<const std::string> settings = {});

// The same for the text of a device file. `origin` is what messages call it.
Device parse_device(std::string_view toml, std::string_view origin,
                    std::span<const std::string> settings = {});

std::vector<std::string> product_names();

// The products whose name, chip, internal name, architecture or family matches, in the catalogue's
// order; all of them for an empty query. A query that is one product's whole name gives that alone.
std::vector<Device> search_devices(std::string_view query);

// A few products that are spelt most like `name`.
std::vector<std::string> nearest_products(std::string_view name);

// A device file with every key of the card, and each value's source as a comment. It needs no
// other file, and loads to the same card.
std::string resolved_toml(const Device& device);

}  // namespace clscope::arch
