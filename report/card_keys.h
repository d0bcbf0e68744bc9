// Reads the keys of a card's record by the members of arch::Device, so that the compiler checks
// their names: CardKeys(device).number(kKey.lds.banks) is the value of "lds.banks".
#pragma once

#include "arch/device.h"
#include "results/device.h"

namespace clscope::report {

// Only the addresses of its members matter.
extern const arch::Device& kKey;

// A key that the card's family lacks reads as zero, false or empty.
class CardKeys {
 public:
  explicit CardKeys(const results::Device& device) : device_(device) {}

  double number(const auto& key) { return value_as<double>(&key); }
  bool is(const bool& key) { return value_as<bool>(&key); }
  std::string text(const auto& key) { return text_of(&key); }
  // Whether any key that has been read is an estimate.
  bool read_an_estimate() const { return read_an_estimate_; }

 private:
  results::Scalar value_of(const void* member);
  std::string text_of(const void* member);
  template <class T>
  T value_as(const void* member) {
    const results::Scalar value = value_of(member);
    return std::holds_alternative<T>(value) ? std::get<T>(value) : T{};
  }

  const results::Device& device_;
  bool read_an_estimate_ = false;
};

}  // namespace clscope::report
