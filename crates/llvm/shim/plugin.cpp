// Puts passes that are written in Rust into the pipelines of the program that loaded a plugin, and
// speaks through that program's diagnostics.

#include "shim.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace {

enum class Effect : int { Unchanged, Changed, Failed };

enum class ReportKind : int { Applied, Missed, Warning, Error };

struct Hooks {
  Text replacedPass;
  bool (*hasPass)(Text name);
  Effect (*runPass)(Text name, Module *module);
  bool (*joinsOptimizer)(Module *module);
  Effect (*afterInlining)(Function *function);
};

PreservedAnalyses preservedBy(Effect effect) {
  return effect == Effect::Unchanged ? PreservedAnalyses::all() : PreservedAnalyses::none();
}

struct NamedPass : PassInfoMixin<NamedPass> {
  Hooks hooks;
  std::string pass;

  static StringRef name() { return "LanefoldPass"; }
  static bool isRequired() { return true; }
  void printPipeline(raw_ostream &out, function_ref<StringRef(StringRef)>) { out << pass; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    return preservedBy(hooks.runPass({pass.data(), pass.size()}, &module));
  }
};

// Decides whether the plugin takes part in the rest of one of the default pipelines.
struct Join : PassInfoMixin<Join> {
  Hooks hooks;
  std::shared_ptr<bool> joined;
  bool isPreLink;

  static StringRef name() { return "LanefoldJoin"; }
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    *joined = !isPreLink && hooks.joinsOptimizer(&module);
    return PreservedAnalyses::all();
  }
};

struct AfterInlining : PassInfoMixin<AfterInlining> {
  Hooks hooks;
  std::shared_ptr<bool> joined;

  static StringRef name() { return "LanefoldAfterInlining"; }

  PreservedAnalyses run(Function &function, FunctionAnalysisManager &) {
    Effect effect = *joined ? hooks.afterInlining(&function) : Effect::Unchanged;
    if (effect == Effect::Failed) {
      // Clang optimises on after an error, and must not meet a body that is half rewritten.
      function.dropAllReferences();
      LLVMContext &context = function.getContext();
      new UnreachableInst(context, BasicBlock::Create(context, "", &function));
    }
    return preservedBy(effect);
  }
};

// LLVM takes a place only as debug information, so this makes some that nothing refers to.
DiagnosticLocation locate(const Function &function, StringRef path, unsigned line,
                          unsigned column) {
  DISubprogram *owner = function.getSubprogram();
  if (!owner || line == 0)
    return {};
  LLVMContext &context = function.getContext();
  DIFile *file = DIFile::get(context, path, owner->getDirectory());
  auto *scope = DILexicalBlockFile::get(context, owner, file, 0);
  return DebugLoc(DILocation::get(context, line, column, scope));
}

} // namespace

extern "C" {

void lf_register_plugin(PassBuilder *builder, const Hooks *given) {
  Hooks hooks = *given;
  builder->registerPipelineParsingCallback(
      [=](StringRef name, ModulePassManager &passes, ArrayRef<PassBuilder::PipelineElement> inner) {
        if (!inner.empty() || !hooks.hasPass({name.data(), name.size()}))
          return false;
        passes.addPass(NamedPass{{}, hooks, name.str()});
        return true;
      });

  // The place after inlining is not told the phase, but this earlier one is.
  auto joined = std::make_shared<bool>(false);
  builder->registerPipelineEarlySimplificationEPCallback(
      [=](ModulePassManager &passes, OptimizationLevel, ThinOrFullLTOPhase phase) {
        bool isPreLink = phase == ThinOrFullLTOPhase::FullLTOPreLink ||
                         phase == ThinOrFullLTOPhase::ThinLTOPreLink;
        passes.addPass(Join{{}, hooks, joined, isPreLink});
      });
  builder->registerCGSCCOptimizerLateEPCallback(
      [=](CGSCCPassManager &passes, OptimizationLevel level) {
        if (level != OptimizationLevel::O0)
          passes.addPass(createCGSCCToFunctionPassAdaptor(AfterInlining{{}, hooks, joined}));
      });
  if (auto *instrumentation = builder->getPassInstrumentationCallbacks())
    instrumentation->registerShouldRunOptionalPassCallback(
        [=](StringRef pass, Any) { return !*joined || pass != StringRef(hooks.replacedPass); });
}

bool lf_option_was_given(Text name) {
  cl::Option *option = cl::getRegisteredOptions().lookup(name);
  return option && option->getNumOccurrences() > 0;
}

bool lf_machine_optimizes(const TargetMachine *machine) {
  return machine->getOptLevel() != CodeGenOptLevel::None;
}

// `function` is a definition, or null. A remark needs one, and is dropped without.
void lf_report(LLVMContext *context, ReportKind kind, const char *pass, Text text,
               const Function *function, Text file, unsigned line, unsigned column) {
  StringRef message = text;
  auto place = function ? locate(*function, file, line, column) : DiagnosticLocation();
  if (kind == ReportKind::Warning || kind == ReportKind::Error) {
    DiagnosticSeverity severity = kind == ReportKind::Error ? DS_Error : DS_Warning;
    // Of the kinds that carry any text, clang shows only the first at its source line.
    if (function)
      context->diagnose(DiagnosticInfoUnsupported(*function, message, place, severity));
    else
      context->diagnose(DiagnosticInfoGeneric(message, severity));
  } else if (function && kind == ReportKind::Applied) {
    context->diagnose(OptimizationRemark(pass, "Applied", place, &function->front()) << message);
  } else if (function) {
    context->diagnose(OptimizationRemarkMissed(pass, "Missed", place, &function->front())
                      << message);
  }
}
}
