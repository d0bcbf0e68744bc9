#include "runtime/engine/commands/command.h"

namespace clscope::runtime {

const char* name_of(CommandKind kind) {
  switch (kind) {
    case CommandKind::marker: return "marker";
    case CommandKind::barrier: return "barrier";
    case CommandKind::launch: return "launch";
    case CommandKind::read: return "read";
    case CommandKind::write: return "write";
    case CommandKind::copy: return "copy";
    case CommandKind::fill: return "fill";
    case CommandKind::map: return "map";
    case CommandKind::unmap: return "unmap";
    case CommandKind::migrate: return "migrate";
    case CommandKind::free: return "free";
  }
  return "";
}

}  // namespace clscope::runtime
