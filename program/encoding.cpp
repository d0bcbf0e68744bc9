#include "support/encoding.h"

#include "program/build.h"
#include "program/host_plan.h"

namespace clscope::program {

namespace encoding = support::encoding;

std::string encode(const BuildRequest& request) { return encoding::encode(request); }
std::string encode(const BuildResult& result) { return encoding::encode(result); }
BuildRequest decode_request(std::string_view bytes) {
  return encoding::decode<BuildRequest>(bytes);
}
BuildResult decode_result(std::string_view bytes) { return encoding::decode<BuildResult>(bytes); }

std::string encode(const HostPlan& plan) { return encoding::encode(plan); }
std::string encode(const HostCode& code) { return encoding::encode(code); }
HostPlan decode_host_plan(std::string_view bytes) { return encoding::decode<HostPlan>(bytes); }
HostCode decode_host_code(std::string_view bytes) { return encoding::decode<HostCode>(bytes); }

}  // namespace clscope::program
