package com.datamesh.factcode.adk;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.Architectures.layeredArchitecture;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ArchitectureTest {

  private static final String ADK = "com.datamesh.factcode.adk";
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(new ImportOption.DoNotIncludeTests())
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages(ADK);

  @Test
  void dependenciesPointOneWay() {
    layeredArchitecture()
        .consideringOnlyDependenciesInLayers()
        .ensureAllClassesAreContainedInArchitecture()
        .optionalLayer("json")
        .definedBy(internal("json", "schema"))
        .layer("message")
        .definedBy(ADK + ".message")
        .layer("adapter")
        .definedBy(ADK)
        .layer("adapter internals")
        .definedBy(
            internal("adk", "concurrent", "diagnostics", "invocation", "projection", "validation"))
        .layer("tool link")
        .definedBy(internal("tool"))
        .layer("testing")
        .definedBy(ADK + ".testing")
        .layer("gateway")
        .definedBy(ADK + ".gateway..")
        .layer("runner")
        .definedBy(ADK + ".runner..")
        .layer("starter")
        .definedBy(ADK + ".autoconfigure..")
        .layer("assistant")
        .definedBy(ADK + ".assistant")
        .whereLayer("assistant")
        .mayOnlyAccessLayers("message", "adapter", "runner", "starter")
        .whereLayer("json")
        .mayNotAccessAnyLayer()
        .whereLayer("message")
        .mayOnlyAccessLayers("json")
        .whereLayer("adapter")
        .mayOnlyAccessLayers("message", "adapter internals", "tool link")
        .whereLayer("adapter internals")
        .mayOnlyAccessLayers("json", "message", "adapter", "tool link")
        .whereLayer("tool link")
        .mayOnlyAccessLayers("json", "message", "adapter")
        .whereLayer("testing")
        .mayOnlyAccessLayers("message", "adapter")
        .whereLayer("gateway")
        .mayOnlyAccessLayers("json", "message", "adapter")
        .whereLayer("runner")
        .mayOnlyAccessLayers("json", "message", "adapter", "tool link")
        .whereLayer("starter")
        .mayOnlyAccessLayers("json", "message", "adapter", "tool link", "runner")
        .ignoreDependency(resideInAnyPackage(ADK + ".."), simpleName("SharedThreads"))
        .ignoreDependency(simpleName("Prefix"), simpleName("Signal"))
        .check(LIBRARY);
  }

  private static String[] internal(String... names) {
    return Stream.of(names).map(name -> ADK + ".internal." + name).toArray(String[]::new);
  }

  @Test
  void internalPackagesHaveNoCycles() {
    for (String part : List.of(".internal", ".gateway.internal", ".runner.tool")) {
      slices().matching(ADK + part + ".(**)").should().beFreeOfCycles().check(LIBRARY);
    }
  }

  @Test
  void validatorsCannotReachAnInvocation() {
    noClasses()
        .that()
        .resideInAPackage(ADK + ".internal.validation")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(internal("invocation", "concurrent"))
        .check(LIBRARY);
  }

  @Test
  void adapterUsesNeitherOptionalPart() {
    noClasses()
        .that()
        .resideInAnyPackage(ADK, ADK + ".message", ADK + ".testing", ADK + ".internal..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage(ADK + ".gateway..", ADK + ".runner..")
        .check(LIBRARY);
  }

  /** The sample is compiled after this module, so this test reads its sources. */
  @Test
  void sampleUsesNoInternalPackage() throws IOException {
    try (Stream<Path> files = Files.walk(Path.of("../sample-host/src"))) {
      assertThat(files.filter(file -> file.toString().endsWith(".java")))
          .isNotEmpty()
          .allSatisfy(file ->
              assertThat(file).content(UTF_8).doesNotContainPattern(ADK + "[\\w.]*\\.internal"));
    }
  }

  @Test
  void frameworksStayInTheirPackages() {
    noClasses()
        .that()
        .resideInAnyPackage(ADK + ".message", ADK + ".internal.json")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.google.adk..", "com.google.genai..", "io.reactivex..")
        .check(LIBRARY);
    noClasses()
        .that()
        .resideOutsideOfPackages(ADK + ".autoconfigure..", ADK + ".assistant")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.springframework..")
        .check(LIBRARY);
    noClasses()
        .that()
        .haveNameNotMatching(".*\\.(SpringAi(Tools|Methods|Callbacks)|McpCallbacks)(\\$.*)?")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.springframework.ai..")
        .check(LIBRARY);
  }

  @Test
  void libraryReadsNoEnvironmentVariableAndSelectsNoGemini() {
    noClasses()
        .should()
        .callMethod(System.class, "getenv")
        .orShould()
        .callMethod(System.class, "getenv", String.class)
        .orShould()
        .dependOnClassesThat()
        .haveNameMatching(".*\\.(ProcessBuilder|Gemini|LlmRegistry|genai\\.Client)")
        .check(LIBRARY);
  }

  /** The one exception only completes a future, whose work then moves to a thread of its own. */
  @Test
  void libraryRunsNothingOnTheThreadsThatTheJvmShares() {
    noClasses()
        .that()
        .doNotHaveSimpleName("OpenInvocations")
        .should()
        .callMethodWhere(
            target(
                nameMatching(
                    "delayedExecutor|orTimeout|completeOnTimeout|commonPool|parallelStream")))
        .check(LIBRARY);
  }

  @Test
  void onlyOneClassReadsPrivateFields() {
    noClasses()
        .that()
        .haveNameNotMatching(
            ".*\\.(PrivateFields|KotlinFunctions)") // The latter calls a host's tool.
        .should()
        .callMethodWhere(target(nameMatching("getDeclaredFields?|setAccessible")))
        .check(LIBRARY);
  }
}
