// The TeraScale opcodes that our packer (frontend/vliw) emits. Every bundle takes the same time,
// unless it holds fp64 work, so the other rates here only describe an operation. Which slots one
// can take depends on the card's keys, and is the packer's business.
#include "arch/isa/opcode_table.h"

namespace clscope::arch::isa {
namespace {

using enum Unit;
using enum Rate;

#define ATOMICS "{XCHG,CMPXCHG,ADD,SUB,AND,OR,XOR,MIN_INT,MAX_INT,MIN_UINT,MAX_UINT}"

// clang-format off
constexpr Row kRows[] = {
  // A bundle as a whole. Each of its slots has an opcode too.
  {{vector_alu}, "ALU_BUNDLE"},

  // What a slot can hold.
  {{vector_alu, full},
   "MOV {ADD,SUB,AND,OR,XOR,NOT,LSHL,LSHR,ASHR,BFI,BIT_ALIGN,BCNT,BFREV,FFBL}_INT {ADDC,SUBB,FFBH}_UINT "
   "{MIN,MAX,BFE}_{INT,UINT} {MUL,MULADD}_{INT24,UINT24} CND{E,GT,GE}{,_INT} "
   "{,PRED_}SET{E,NE,GT,GE}_INT {,PRED_}SET{GT,GE}_UINT SET{E,NE,GT,GE}_DX10 PRED_SET{E,NE,GT,GE} "
   "ADD {MUL,MULADD}_IEEE {MIN,MAX}_DX10 FLOOR CEIL TRUNC RNDNE FRACT "
   "BYTE_ALIGN_INT {SAD_ACCUM,SAD_ACCUM_HI,LERP}_UINT UBYTE{0,1,2,3}_FLT"},
  {{vector_alu, full, kIndexesRegisters}, "MOVA_INT"},
  {{vector_alu, fused_fma32}, "FMA"},
  {{vector_alu, multiply32}, "MULLO_INT MULHI_{INT,UINT}"},
  {{vector_alu, convert}, "{INT,UINT}_TO_FLT FLT_TO_{INT,UINT} FLT16_TO_FLT32 FLT32_TO_FLT16"},
  {{vector_alu, transcendental}, "{EXP,LOG,RECIP,RECIPSQRT,SQRT}_IEEE SIN COS RECIP_UINT"},
  {{vector_alu, fp64_add},
   "{ADD,MIN,MAX,FRACT,LDEXP,FREXP}_64 SET{E,NE,GT,GE}_64 FLT32_TO_FLT64 FLT64_TO_FLT32"},
  {{vector_alu, fp64_fma}, "{MUL,MULADD,FMA}_64"},
  {{vector_alu, fp64_transcendental}, "{RECIP,RECIPSQRT}_64"},
  {{lds, full, kLoads}, "LDS_{READ,READ2,USHORT_READ,UBYTE_READ}_RET"},
  {{lds, full, kStores}, "LDS_{WRITE,WRITE_REL,SHORT_WRITE,BYTE_WRITE}"},
  {{lds, full, kAtomic}, "LDS_" ATOMICS "{,_RET}"},

  // Fetches, and writes through a random access target (RAT).
  {{vector_memory, full, kLoads}, "VFETCH{,_UNCACHED,_COMPLETE,_RETURN} READ_SCRATCH"},
  {{vector_memory, full, kStores}, "RAT_STORE_{CACHELESS,DWORD} RAT_MSKOR WRITE_SCRATCH"},
  {{vector_memory, full, kAtomic}, "RAT_ATOMIC_" ATOMICS "{,_RTN}"},
  {{texture, full, kLoads}, "LD SAMPLE"},
  {{texture, full, kStores}, "RAT_STORE_TYPED"},
  {{gds, full, kLoads}, "GDS_READ_RET"},
  {{gds, full, kStores}, "GDS_WRITE"},
  {{gds, full, kAtomic}, "GDS_" ATOMICS "{,_RET} GLOBAL_WAVE_SYNC"},

  // Control flow.
  {{branch}, "JUMP ELSE LOOP_END"},
  {{barrier}, "GROUP_BARRIER"},
  {{none}, "END_OF_PROGRAM"},
};
// clang-format on

}  // namespace

std::span<const Row> terascale_opcodes() { return kRows; }

}  // namespace clscope::arch::isa
