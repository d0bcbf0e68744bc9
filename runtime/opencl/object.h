// What all OpenCL objects share: a handle, which is looked up and never followed, so that a bad one
// is an error and not a crash, and the host's reference count. An object lives while the host or
// another object refers to it.
#pragma once

#include <memory>
#include <span>
#include <typeinfo>
#include <utility>
#include <vector>

#include "runtime/engine/ref.h"
#include "runtime/opencl/api_error.h"

namespace clscope::runtime::opencl {

class Object : public std::enable_shared_from_this<Object> {
 public:
  Object();
  virtual ~Object();
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  // Null unless `handle` is that of a live object. It is never dereferenced.
  static Object* find(const void* handle);

  void retain();
  cl_uint references() const { return references_; }

 protected:
  void* raw_handle() const { return handle_; }
  void drop_reference();

 private:
  void* handle_;
  cl_uint references_ = 0;
  Ref<Object> self_;  // Set while the host holds a reference.
};

// The handle of one class of object. `kInvalid` is the error code for a bad handle, and
// `Derived::kNoun` is what messages call the object.
template <class Derived, class HandleType, cl_int kInvalid>
class ApiObject : public Object {
 public:
  using Handle = HandleType;

  static Derived* find(Handle handle) {
    Object* object = Object::find(handle);
    if (object == nullptr || typeid(*object) != typeid(Derived)) return nullptr;
    return static_cast<Derived*>(object);
  }

  // Fails the call unless the handle is that of a live object of this class.
  static Ref<Derived> from(Handle handle, cl_int code = kInvalid) {
    Derived* object = find(handle);
    require(handle != nullptr, code, "the {} is null", Derived::kNoun);
    require(object != nullptr, code, "the handle is not that of a live {}", Derived::kNoun);
    return object->ref();
  }

  static void retain_handle(Handle handle) { from(handle)->retain(); }

  static void release_handle(Handle handle) {
    const Ref<Derived> object = from(handle);
    require(object->references() > 0, kInvalid, "the {} was released more often than retained",
            Derived::kNoun);
    object->drop_reference();
  }

  Handle handle() const { return static_cast<Handle>(raw_handle()); }
  Ref<Derived> ref() { return std::static_pointer_cast<Derived>(shared_from_this()); }

  // Gives the handle, with a reference that the host must release.
  Handle hand_out() {
    retain();
    return handle();
  }

 private:
  ApiObject() = default;
  friend Derived;
};

}  // namespace clscope::runtime::opencl
