// Sums up a variable's ranges as its `homes` and `detail`, and says why it has them.
#pragma once

#include <map>

#include "frontend/homes/listing.h"
#include "frontend/homes/ranges.h"

namespace clscope::frontend::homes {

class Summariser {
 public:
  explicit Summariser(const Listing& listing);

  void summarise(const VariableValues& values, FoundRanges found,
                 program::Variable& variable) const;

 private:
  enum class Repetition : std::uint8_t { once, some_trips, each_trip };
  using Ranges = std::vector<const program::HomeRange*>;

  void explain_absence(const VariableValues& values, const FoundRanges& found,
                       program::Variable& variable) const;
  const program::MachineInstruction* writer_of(const program::HomeRange& range) const;
  std::string why_in_vector_register(const Ranges& ranges, const program::Variable& variable) const;
  std::string why_in_scalar_register(const Ranges& ranges, const program::Variable& variable) const;
  std::string why_spilled(const Ranges& ranges) const;
  std::string spill_traffic(const Ranges& ranges) const;
  std::string why(program::Storage storage, const Ranges& ranges, const VariableValues& values,
                  const program::Variable& variable, bool is_first) const;

  const Listing& listing_;
  std::vector<Repetition> repetition_;  // By position.
  std::multimap<program::Location, SpillMove> spill_moves_;
};

}  // namespace clscope::frontend::homes
