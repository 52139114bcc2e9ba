// Facts of TOSA 1.0, asked of the header at compile time.

#include "tosa_tables.h"

using namespace tosa_tables;

constexpr Target kInteger{Version::k1_0, Feature::kProInt, Level::k8k};
constexpr Type kWideConv[] = {Type::kI16, Type::kI8, Type::kI48, Type::kI48};

// The types of the zero points may be given or left out, but must be right.
static_assert(allows(Op::kConv2d, {Type::kI8, Type::kI8, Type::kI32, Type::kI32}, kInteger));
static_assert(allows(Op::kConv2d, {Type::kI8, Type::kI8, Type::kI32, Type::kI32, Type::kI8, Type::kI8}, kInteger));
static_assert(!allows(Op::kConv2d, {Type::kI8, Type::kI8, Type::kI32, Type::kI32, Type::kI16}, kInteger));
static_assert(check(Op::kConv2d, {Type::kI8}, kInteger).verdict == Verdict::kNoSuchTuple);
static_assert(check(Op::kAdd, {Type::kI32, Type::kI32}, kInteger).verdict == Verdict::kNoSuchTuple);

static_assert(check(Op::kConv2d, kWideConv, kInteger).missing.features == Feature::kInt16);
static_assert(check(Op::kConv2d, kWideConv, {Version::k1_0, {Feature::kProInt, Feature::kInt16}}));
static_assert(check(Op::kCondIf, {}, kInteger).missing.features == Feature::kControlflow);

// An extension takes effect only beside its profile, and only from its version.
static_assert(check(Op::kAdd, {Type::kBf16}, kInteger).missing.features == (Feature::kProFp | Feature::kBf16));
static_assert(check(Op::kAdd, {Type::kBf16}, {Version::k1_0, Feature::kProInt | Feature::kBf16}).missing.features == Feature::kProFp);
static_assert(check(Op::kAdd, {Type::kI64}, {Version::k1_0, Feature::kProInt | Feature::kInt64}).missing.version == Version::k1_1);

static_assert(allows(Op::kConv2d, kWideConv, Device::kEthosU55));
static_assert(check(Op::kGather, {Type::kI8, Type::kI32}, Device::kEthosU55).verdict == Verdict::kNotOnDevice);
static_assert(allows(Op::kGather, {Type::kI8, Type::kI32}, Device::kEthosU85));

static_assert(limit(kInteger.level(), Limit::kMaxKernel) == 8192 && info(Type::kI48).bits == 48);
static_assert(find(kOps, "max_pool2d") == Op::kMaxPool2d && !find(kOps, "max_pool"));
static_assert(find(kDeviceAliases, "u55") == Device::kEthosU55);
static_assert(find(kDeviceAliases, "ethos-u85-512") == Device::kEthosU85);
