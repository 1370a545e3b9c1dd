// Queries and edits of values that the C API does not offer.

#include "shim.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

extern "C" {

// Takes an instruction, block or global out of the IR without freeing it.
void lf_detach(Value *value) {
  if (value->isUsedByMetadata())
    ValueAsMetadata::handleDeletion(value);
  if (auto *inst = dyn_cast<Instruction>(value)) {
    inst->dropAllReferences();
    inst->removeFromParent();
  } else if (auto *block = dyn_cast<BasicBlock>(value)) {
    block->dropAllReferences();
    block->removeFromParent();
  } else {
    if (auto *function = dyn_cast<Function>(value))
      function->dropAllReferences();
    else if (auto *variable = dyn_cast<GlobalVariable>(value))
      variable->dropAllReferences();
    else
      cast<User>(value)->dropAllReferences();
    if (auto *object = dyn_cast<GlobalObject>(value))
      object->setComdat(nullptr);
    cast<GlobalValue>(value)->removeFromParent();
  }
}

// Frees what `lf_detach` took out.
void lf_free_detached(Value *value) {
  if (auto *global = dyn_cast<GlobalValue>(value))
    global->removeDeadConstantUsers();
  if (auto *function = dyn_cast<Function>(value))
    delete function;
  else if (auto *variable = dyn_cast<GlobalVariable>(value))
    delete variable;
  else if (auto *alias = dyn_cast<GlobalAlias>(value))
    delete alias;
  else if (auto *ifunc = dyn_cast<GlobalIFunc>(value))
    delete ifunc;
  else
    value->deleteValue();
}

unsigned lf_operand_number(const Use *use) { return use->getOperandNo(); }
void lf_drop_dead_constant_users(GlobalValue *global) { global->removeDeadConstantUsers(); }
bool lf_type_is_scalable(Type *type) { return type->isScalableTy(); }

Constant *lf_constant_with_operands(Constant *constant, Constant **operands, size_t count) {
  ArrayRef<Constant *> list(operands, count);
  if (auto *expression = dyn_cast<ConstantExpr>(constant))
    return expression->getWithOperands(list);
  if (auto *type = dyn_cast<StructType>(constant->getType()))
    return ConstantStruct::get(type, list);
  if (auto *type = dyn_cast<ArrayType>(constant->getType()))
    return ConstantArray::get(type, list);
  return ConstantVector::get(list);
}

Instruction *lf_expression_as_instruction(ConstantExpr *expression) {
  return expression->getAsInstruction();
}

// Writes a GEP's constant byte offset and up to `room` scaled indices. Returns their number, or -1.
int lf_gep_offsets(Module *module, GEPOperator *gep, int64_t *constant, Value **indices,
                   int64_t *scales, size_t room) {
  const DataLayout &layout = module->getDataLayout();
  unsigned bits = layout.getIndexSizeInBits(gep->getPointerAddressSpace());
  SmallMapVector<Value *, APInt, 4> terms;
  APInt offset(bits, 0);
  if (bits > 64 || gep->getType()->isVectorTy() ||
      !gep->collectOffset(layout, bits, terms, offset) || terms.size() > room)
    return -1;
  *constant = offset.getSExtValue();
  for (auto &[index, scale] : terms) {
    *indices++ = index;
    *scales++ = scale.getSExtValue();
  }
  return terms.size();
}

unsigned lf_known_trailing_zeros(Module *module, Value *value) {
  return computeKnownBits(value, module->getDataLayout()).countMinTrailingZeros();
}

bool lf_has_side_effects(Instruction *inst) { return inst->mayHaveSideEffects(); }
bool lf_reads_memory(Instruction *inst) { return inst->mayReadFromMemory(); }
bool lf_is_speculatable(Instruction *inst) { return isSafeToSpeculativelyExecute(inst); }
void lf_copy_flags(Instruction *to, Instruction *from) { to->copyIRFlags(from); }
void lf_move_before(Instruction *inst, Instruction *next) { inst->moveBefore(next->getIterator()); }
void lf_remove_incoming(PHINode *phi, unsigned i) { phi->removeIncomingValue(i, false); }

void lf_drop_fast_math(Instruction *inst) { inst->copyFastMathFlags(FastMathFlags()); }

void lf_drop_assumptions(Instruction *inst) {
  inst->dropPoisonGeneratingAnnotations();
  inst->dropUBImplyingAttrsAndMetadata();
}

BasicBlock *lf_split_before(Instruction *inst) { return inst->getParent()->splitBasicBlock(inst); }

bool lf_is_target_intrinsic(unsigned id) { return id && Intrinsic::isTargetIntrinsic(id); }
bool lf_is_elementwise_intrinsic(unsigned id) { return isTriviallyVectorizable(id); }
bool lf_intrinsic_operand_is_scalar(unsigned id, unsigned operand) {
  return isVectorIntrinsicWithScalarOpAtArg(id, operand, nullptr);
}

// Declares the overload of an intrinsic that has the given type, if there is one.
Function *lf_declare_intrinsic(Module *module, unsigned id, FunctionType *type) {
  SmallVector<Type *, 4> overloads;
  if (!Intrinsic::getIntrinsicSignature(id, type, overloads))
    return nullptr;
  return Intrinsic::getOrInsertDeclaration(module, id, overloads);
}

void lf_move_variable_before(GlobalVariable *variable, GlobalVariable *next) {
  variable->removeFromParent();
  next->getParent()->insertGlobalVariable(next->getIterator(), variable);
}

// Calls of functions with debug information need a location, which other calls may lack.
void lf_ensure_location(Instruction *inst) {
  DISubprogram *scope = inst->getFunction()->getSubprogram();
  if (scope && !inst->getDebugLoc())
    inst->setDebugLoc(DILocation::get(inst->getContext(), 0, 0, scope));
}

// Puts a call or invoke in front of `model` that is like it but for its callee and arguments.
CallBase *lf_call_like(CallBase *model, Function *callee, Value **args, size_t count) {
  SmallVector<OperandBundleDef> bundles;
  model->getOperandBundlesAsDefs(bundles);
  ArrayRef<Value *> list(args, count);
  CallBase *call;
  if (auto *invoke = dyn_cast<InvokeInst>(model))
    call = InvokeInst::Create(callee, invoke->getNormalDest(), invoke->getUnwindDest(), list,
                              bundles, "", model->getIterator());
  else
    call = CallInst::Create(callee, list, bundles, "", model->getIterator());
  AttributeList attributes = model->getAttributes();
  call->setAttributes(
      AttributeList::get(call->getContext(), attributes.getFnAttrs(), attributes.getRetAttrs(), {}));
  call->setCallingConv(model->getCallingConv());
  call->setDebugLoc(model->getDebugLoc());
  return call;
}

Constant *lf_fold_load(Module *module, Constant *address, Type *type) {
  return ConstantFoldLoadFromConstPtr(address, type, module->getDataLayout());
}

// `calls` receives the addresses of the calls that were copied into the caller.
bool lf_inline_call(CallBase *call, Sink calls, Sink reason) {
  InlineFunctionInfo info;
  InlineResult result = InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false);
  if (!result.isSuccess())
    reason << result.getFailureReason();
  calls << StringRef(reinterpret_cast<const char *>(info.InlinedCallSites.data()),
                     info.InlinedCallSites.size_in_bytes());
  return result.isSuccess();
}

Function *lf_clone_function(Function *function) {
  ValueToValueMapTy map;
  return CloneFunction(function, map);
}

void lf_move_body(Function *to, Function *from) {
  to->splice(to->end(), from);
  to->setSubprogram(from->getSubprogram());
  from->setSubprogram(nullptr);
}

void lf_promote_to_registers(Function *function, AllocaInst **slots, size_t count) {
  SmallVector<AllocaInst *> promotable;
  copy_if(ArrayRef(slots, count), std::back_inserter(promotable), isAllocaPromotable);
  DominatorTree dominators(*function);
  PromoteMemToReg(promotable, dominators);
}
}
