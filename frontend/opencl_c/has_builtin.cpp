#include "frontend/opencl_c/has_builtin.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringSet.h>

#include "frontend/amdgpu/subtarget.h"
#include "support/braces.h"

namespace clscope::frontend {
namespace {

// Names are written as in a shell: "a{b,c}" stands for ab and ac. Clang itself answers false where
// the chip lacks the instruction. tests/frontend/clang_builtins.py tries each of Clang's built-ins.
// clang-format off
constexpr std::string_view kAtomics =
    "{,scoped_}atomic_{load,store,exchange,compare_exchange}{,_n} {,scoped_}atomic_thread_fence "
    "{,scoped_}atomic_fetch_{add,sub,and,or,xor,nand,min,max} atomic_{clear,signal_fence} "
    "{,scoped_}atomic_{add,sub,and,or,xor,nand,min,max}_fetch atomic_{always,is}_lock_free "
    "c11_atomic_{is_lock_free,signal_fence,thread_fence} "
    "hip_atomic_{load,store,exchange,compare_exchange_strong,compare_exchange_weak} "
    "hip_atomic_fetch_{add,sub,and,or,xor,min,max} "
    "sync_fetch_and_{add,sub,and,or,xor,nand,min,max,umin,umax} "
    "sync_{add,sub,and,or,xor,nand}_and_fetch sync_{bool,val}_compare_and_swap "
    "sync_{swap,synchronize,lock_release,lock_test_and_set}";
constexpr std::string_view kOnAtomicTypes =
    "{c11,opencl}_atomic_{init,load,store,exchange,compare_exchange_strong,compare_exchange_weak} "
    "{c11,opencl}_atomic_fetch_{add,sub,and,or,xor,min,max} c11_atomic_fetch_nand";
constexpr std::string_view kCommon =
    "{,l,ll}abs {add,sub,mul}_overflow {s,u}{add,sub,mul}{,l,ll}_overflow {addc,subc}{b,s,,l,ll} "
    "bswap{16,32,64,g} {bitreverse,rotateleft,rotateright}{8,16,32,64} {clz,ctz}{s,,l,ll,g} "
    "{clrsb,ffs,parity}{,l,ll} popcount{,l,ll,g} align_{down,up} is_aligned "
    "mem{cpy,move,set,pcpy,cpy_inline,set_inline} bzero bcopy nontemporal_{load,store} prefetch "
    "addressof annotation assume{,_aligned,_dereferenceable} classify_type constant_p launder "
    "{,dynamic_}object_size expect{,_with_probability} unpredictable nondeterministic_value "
    "{,debug}trap unreachable printf {convert,shuffle}vector "
    "reduce_{add,mul,and,or,xor,min,max,minimum,maximum} "
    "elementwise_{abs,add_sat,sub_sat,bitreverse,popcount,clzg,ctzg,fshl,fshr,canonicalize} "
    "elementwise_{ceil,floor,trunc,rint,nearbyint,round,roundeven,copysign,fma,fmod,ldexp,sqrt} "
    "elementwise_{sin,cos,exp,exp2,exp10,log,log2,log10,pow} "
    "elementwise_{min,max}{,num,imum,imumnum} fpclassify signbit{,f} nan{,s}{,f,f16} {huge_val,inf}f16 "
    "is{fpclass,finite,inf,inf_sign,nan,normal,signaling,subnormal,zero,unordered} "
    "is{greater,less}{,equal} islessgreater";
// These have a suffix for each type: f for float, f16 for half, and none for double.
constexpr std::string_view kOfEveryType =
    "canonicalize ceil floor trunc rint round roundeven copysign fabs fma f{min,max}{,imum_num} "
    "fmod frexp ldexp sqrt";
constexpr std::string_view kNotOfHalves = "huge_val inf logb lrint lround nearbyint scalbn";
constexpr std::string_view kNotOfDoubles = "sin cos exp exp2 exp10 log log2 log10 pow";

constexpr std::string_view kAmdInOneLane =
    "{dispatch,kernarg_segment,implicitarg}_ptr {workgroup,workitem}_id_{x,y,z} "
    "{workgroup,grid}_size_{x,y,z} wavefrontsize fence {s,wave,sched,sched_group}_barrier "
    "s_barrier_{signal,wait} iglp_opt s_{waitcnt,sleep,setprio} {u,s}bfe align{bit,byte} perm lerp "
    "sad_{u8,hi_u8,u16} msad_u8 {,m}qsad_pk_u16_u8 mqsad_u32_u8 {s,u}dot{2,4,8} sudot{4,8} fdot2 "
    "cvt_{pkrtz,pknorm_i16,pknorm_u16,pk_i16,pk_u16,pk_u8_f32,off_f32_i4} {sin,cos,log,exp2,fmed3}f "
    "ds_f{add,min,max}f {ds,global}_atomic_fadd_f32";
// With f for float, h for half, and nothing for double.
constexpr std::string_view kAmdOfEveryType = "rcp sqrt rsq ldexp frexp_{mant,exp} fract class";
constexpr std::string_view kAmdAcrossLanes =
    "mbcnt_{lo,hi} read{,first}lane read_exec{,_lo,_hi} {,inverse_}ballot_w{32,64} {u,s}icmp{,l} "
    "fcmp{,f} ds_swizzle {mov,update}_dpp mov_dpp8 permlane{,x}16{,_var} permlane64";
// clang-format on

llvm::StringSet<> builtins_that_run(const program::Target& target, unsigned language_version) {
  llvm::StringSet<> names;
  const auto add = [&](const char* prefix, std::string_view patterns, const char* suffix = "") {
    for (const std::string& name : support::expand_braces(patterns))
      names.insert(prefix + name + suffix);
  };
  constexpr const char* kClang = "__builtin_";
  constexpr const char* kAmd = "__builtin_amdgcn_";
  add("__", kAtomics);
  add(kClang, kCommon);
  for (const std::string_view maths : {kOfEveryType, kNotOfHalves, kNotOfDoubles})
    add(kClang, maths, "f");
  add(kAmd, kAmdInOneLane);
  add(kAmd, kAmdOfEveryType, "f");
  if (language_version >= 200) add("__", kOnAtomicTypes);
  if (llvm::is_contained(target.extensions, "cl_khr_fp64")) {
    for (const std::string_view maths : {kOfEveryType, kNotOfHalves}) add(kClang, maths);
    add(kAmd, kAmdOfEveryType);
  }
  if (llvm::is_contained(target.extensions, "cl_khr_fp16")) {
    for (const std::string_view maths : {kOfEveryType, kNotOfDoubles}) add(kClang, maths, "f16");
    add(kClang, "{load,store}_half{,f}");
    add(kAmd, kAmdOfEveryType, "h");
    add(kAmd, "sinh cosh fmed3h");
  }
  if (target.is_vliw) return names;
  add("__", "atomic_test_and_set");
  add(kAmd, kAmdAcrossLanes);
  if (subtarget_of(target).generation >= 8) add(kAmd, "ds_{,b}permute ds_bpermute_fi_b32");
  return names;
}

// __has_builtin looks at a name's built-in ID. This takes the IDs of the built-ins that do not run
// away when that macro is met, and gives them back before the parser gets its next token.
class BuiltinHider : public clang::PPCallbacks {
 public:
  BuiltinHider(clang::Preprocessor& preprocessor, const program::Target& target)
      : preprocessor_(preprocessor), target_(target) {}

  void MacroExpands(const clang::Token& macro, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (!macro.getIdentifierInfo()->isStr("__has_builtin") &&
        !macro.getIdentifierInfo()->isStr("__has_constexpr_builtin"))
      return;
    if (absent_.empty()) list_absent();
    for (const auto& [name, id] : absent_) name->clearBuiltinID();
    is_hiding_ = true;
  }

  void show() {
    if (!std::exchange(is_hiding_, false)) return;
    for (const auto& [name, id] : absent_) name->setBuiltinID(id);
  }

 private:
  void list_absent() {
    const llvm::StringSet<> present =
        builtins_that_run(target_, preprocessor_.getLangOpts().getOpenCLCompatibleVersion());
    for (const auto& entry : preprocessor_.getIdentifierTable()) {
      clang::IdentifierInfo* name = entry.getValue();
      // The built-ins without underscores are OpenCL's and C++'s own.
      if (name->getBuiltinID() != 0 && name->getName().starts_with("__") &&
          !present.contains(name->getName()))
        absent_.emplace_back(name, name->getBuiltinID());
    }
  }

  clang::Preprocessor& preprocessor_;
  const program::Target& target_;
  std::vector<std::pair<clang::IdentifierInfo*, unsigned>> absent_;
  bool is_hiding_ = false;
};

}  // namespace

TokenWatcher answer_has_builtin(clang::CompilerInstance& compiler, const program::Target& target) {
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  auto owned = std::make_unique<BuiltinHider>(preprocessor, target);
  BuiltinHider& hider = *owned;
  preprocessor.addPPCallbacks(std::move(owned));
  return [&hider](const clang::Token& /*token*/) { hider.show(); };
}

}  // namespace clscope::frontend
