// Kernels compute with rounding to the nearest and no traps, whatever the host program has chosen.
#pragma once

#ifdef __x86_64__
#include <pmmintrin.h>
#else
#include <cfenv>
#endif

namespace clscope::sim {

class DefaultFloatMode {
 public:
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

#ifdef __x86_64__
  explicit DefaultFloatMode(bool flushes_subnormals = false)
      : wanted_(_MM_MASK_MASK |
                (flushes_subnormals ? _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON : 0)) {
    if (differs()) _mm_setcsr(wanted_);
  }
  ~DefaultFloatMode() {
    if (differs()) _mm_setcsr(saved_);
  }

 private:
  bool differs() const { return (saved_ & ~_MM_EXCEPT_MASK) != wanted_; }
  unsigned wanted_;
  unsigned saved_ = _mm_getcsr();
#else
  explicit DefaultFloatMode(bool /*flushes_subnormals*/ = false) {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() { std::fesetenv(&saved_); }

 private:
  std::fenv_t saved_{};
#endif
};

}  // namespace clscope::sim
