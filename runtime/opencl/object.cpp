#include "runtime/opencl/object.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "runtime/opencl/driver.h"

namespace clscope::runtime::opencl {
namespace {

// The loader reads the dispatch table through a handle before we can check it, so a handle's
// memory is never freed. It is reused only after many others, so that a stale handle is rejected.
class HandleTable {
 public:
  void* add(Object* object) {
    void* handle = nullptr;
    if (retired_.size() > kQuarantinedHandles) {
      handle = retired_.front();
      retired_.pop_front();
    } else {
      handle = &slots_.emplace_back(&dispatch_table());
    }
    live_.emplace(handle, object);
    return handle;
  }

  void remove(void* handle) {
    live_.erase(handle);
    retired_.push_back(handle);
  }

  Object* find(const void* handle) const {
    const auto found = live_.find(handle);
    return found == live_.end() ? nullptr : found->second;
  }

 private:
  static constexpr std::size_t kQuarantinedHandles = 4096;
  std::deque<const cl_icd_dispatch*> slots_;
  std::deque<void*> retired_;
  boost::unordered_flat_map<const void*, Object*> live_;
};

HandleTable& table() {
  static HandleTable& instance = *new HandleTable;
  return instance;
}

}  // namespace

Object::Object() : handle_(table().add(this)) {}
Object::~Object() { table().remove(handle_); }
Object* Object::find(const void* handle) { return table().find(handle); }

void Object::retain() {
  if (references_++ == 0) self_ = shared_from_this();
}

void Object::drop_reference() {
  if (--references_ == 0) self_.reset();
}

}  // namespace clscope::runtime::opencl
