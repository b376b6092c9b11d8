package com.datamesh.factcode.adk.autoconfigure;

import static java.util.Objects.requireNonNull;

import java.util.regex.Pattern;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.bind.handler.IgnoreTopLevelConverterNotFoundBindHandler;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.context.properties.source.IterableConfigurationPropertySource;
import org.springframework.core.env.Environment;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * Stops start-up for the mistakes that Boot's binder does not report, and that would leave a wrong
 * limit in force: an empty value, a decimal point and a misspelt key. It also explains a value that
 * cannot be read. Bean Validation checks the ranges later, in {@link FactCodeAdkProperties}.
 */
final class PropertyCheck {

  private static final ConfigurationPropertyName PREFIX =
      ConfigurationPropertyName.of(FactCodeAdkProperties.PREFIX);

  /** The variables that Kubernetes injects for a Service whose name starts with factcode-adk. */
  private static final Pattern SERVICE_LINK =
      Pattern.compile(
          ".*\\.(service\\.host|service\\.port([.\\[].*)?|port(\\[\\d+]\\.(tcp|udp|sctp)(\\.(proto|port|addr))?)?)");

  private PropertyCheck() {}

  static void check(Environment environment) {
    Binder binder = Binder.get(environment);
    for (ConfigurationPropertySource source : ConfigurationPropertySources.get(environment)) {
      if (source instanceof IterableConfigurationPropertySource names) {
        boolean isEnvironment =
            source.getUnderlyingSource() instanceof SystemEnvironmentPropertySource;
        names.stream()
            .filter(name ->
                PREFIX.isAncestorOf(name)
                    && !(isEnvironment && SERVICE_LINK.matcher(name.toString()).matches()))
            .forEach(name -> checkProperty(name, source, binder));
      }
    }
    try {
      // This handler accepts a YAML file in which every key under the prefix is commented out.
      binder.bind(
          PREFIX,
          Bindable.of(FactCodeAdkProperties.class),
          new IgnoreTopLevelConverterNotFoundBindHandler());
    } catch (BindException e) {
      throw invalid(e.getName(), "has a value that cannot be read");
    }
  }

  private static void checkProperty(
      ConfigurationPropertyName name, ConfigurationPropertySource source, Binder binder) {
    ConfigurationPropertyName key = keyMeantBy(name);
    ConfigurationProperty property = source.getConfigurationProperty(key);
    if (property == null || binder.bind(key.toString(), String.class).orElse("").isBlank()) {
      throw invalid(name, "is empty or misspelt");
    }
    // The binder would drop the decimals, and YAML reads 20.000 tokens as twenty.
    if (property.getValue() instanceof Double number
        && (number % 1 != 0 || key.equals(PREFIX.append("max-total-tokens")))) {
      throw invalid(name, "has a decimal point");
    }
  }

  private static InvalidSetupException invalid(ConfigurationPropertyName name, String problem) {
    return new InvalidSetupException(name + " " + problem + ".", rule(keyMeantBy(name)));
  }

  private static ConfigurationPropertyName keyMeantBy(ConfigurationPropertyName name) {
    return FactCodeAdkProperties.RULES.keySet().stream()
        .map(PREFIX::append)
        .filter(key -> withoutSeparators(key).equals(withoutSeparators(name)))
        .findFirst()
        .orElseThrow(() ->
            new InvalidSetupException(
                name + " is not a known key.",
                "Use one of these:\n  "
                    + String.join("\n  ", FactCodeAdkProperties.RULES.values())));
  }

  private static String rule(ConfigurationPropertyName key) {
    return requireNonNull(
        FactCodeAdkProperties.RULES.get(key.subName(PREFIX.getNumberOfElements()).toString()));
  }

  private static String withoutSeparators(ConfigurationPropertyName name) {
    return name.toString().replace("-", "").replace(".", "");
  }
}
