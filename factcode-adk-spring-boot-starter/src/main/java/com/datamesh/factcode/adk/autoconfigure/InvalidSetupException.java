package com.datamesh.factcode.adk.autoconfigure;

import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** A fault in the host's beans or properties that stops start-up. */
final class InvalidSetupException extends IllegalStateException {

  private static final long serialVersionUID = 1L;

  final String problem;
  final String remedy;

  InvalidSetupException(String problem, String remedy) {
    super(problem + " " + remedy);
    this.problem = problem;
    this.remedy = remedy;
  }

  static InvalidSetupException severalTransports(@Nullable Collection<String> names) {
    return new InvalidSetupException(
        "FactCode ADK found several CompletionTransport beans, and no single one is primary: "
            + names
            + ".",
        "Mark the default one @Primary. Pass any other to factory.create(model, context, limits, transport).");
  }

  static InvalidSetupException anotherMapper() {
    return new InvalidSetupException(
        "The application uses a Jackson 2 mapper, or a message converter with a mapper of its own. Tools would skip that mapper's mix-ins and modules.",
        "Move those settings to the primary Jackson 3 JsonMapper bean, and let the controllers use it.");
  }

  static InvalidSetupException missingTransport() {
    return new InvalidSetupException(
        "FactCode ADK needs a CompletionTransport bean, and there is none.",
        """
        Define one that calls your model gateway:

            @Bean
            CompletionTransport transport(MyGateway gateway) {
              return (model, context, signal) -> gateway.complete(model, context, signal);
            }

        or, for a gateway with OpenAI's or Anthropic's API:

            @Bean
            CompletionTransport transport() {
              return HttpTransport.openAi(URI.create(url)).withApiKey(key);
            }

        or switch the starter off with factcode.adk.enabled=false.\
        """);
  }
}
