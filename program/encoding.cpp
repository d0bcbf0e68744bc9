#include "support/encoding.h"

#include "program/build.h"

namespace clscope::program {

namespace encoding = support::encoding;

std::string encode(const BuildRequest& request) { return encoding::encode(request); }
std::string encode(const BuildResult& result) { return encoding::encode(result); }
BuildRequest decode_request(std::string_view bytes) {
  return encoding::decode<BuildRequest>(bytes);
}
BuildResult decode_result(std::string_view bytes) { return encoding::decode<BuildResult>(bytes); }

}  // namespace clscope::program
