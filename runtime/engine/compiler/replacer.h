// --replace: builds the user's file in place of the source that holds a kernel.
#pragma once

#include <set>

#include "program/build.h"
#include "runtime/engine/host_interface.h"
#include "runtime/engine/settings.h"

namespace clscope::runtime {

class Replacer {
 public:
  Replacer(const Settings& settings, HostInterface& host) : settings_(settings), host_(host) {}

  // Takes a build that succeeded, with its included files kept in the request. If its program has a
  // kernel to replace, both become those of the build with the file, which may have failed. Gives
  // up the lock while the compiler runs.
  void apply(program::BuildRequest& request, program::BuildResult& result);

 private:
  // A host may build one program many times.
  void warn_once(const std::string& message);

  const Settings& settings_;
  HostInterface& host_;
  std::set<std::string> warnings_;
};

}  // namespace clscope::runtime
