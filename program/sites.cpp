#include "program/sites.h"

namespace clscope::program {

SourcePosition SiteTable::position_of(SiteId id) const {
  SourcePosition position{.line = (*this)[id].line};
  for (; id != SiteId::none; id = (*this)[id].caller) position.stack.push_back((*this)[id].frame);
  return position;
}

std::string SiteTable::name_of(SiteId id) const {
  const Frame& frame = (*this)[id].frame;
  // The compiler words sentences before it has found the frames' headers.
  SiteId outermost = id;
  while ((*this)[outermost].caller != SiteId::none) outermost = (*this)[outermost].caller;
  const bool is_own =
      frame.header.empty() && frame.text_line == 0 && frame.file == (*this)[outermost].frame.file;
  return (is_own ? "line " : frame.file.substr(frame.file.rfind('/') + 1) + ":") +
         std::to_string(frame.line);
}

}  // namespace clscope::program
