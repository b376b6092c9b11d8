package com.datamesh.factcode.sample;

import java.net.InetAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.core.userdetails.UserDetails;
import org.springframework.security.core.userdetails.UserDetailsService;
import org.springframework.security.core.userdetails.UsernameNotFoundException;
import org.springframework.security.crypto.factory.PasswordEncoderFactories;
import org.springframework.security.crypto.password.PasswordEncoder;
import org.springframework.stereotype.Component;

/** The two accounts. While either has the demo password, the host listens on loopback only. */
@Component
final class DemoAccounts implements UserDetailsService {

  private final Map<String, String> passwords = new HashMap<>();
  private final boolean haveDemoPassword;

  DemoAccounts(Environment environment) {
    for (String user : List.of("viewer", "engineer")) {
      String password = environment.getRequiredProperty("sample.passwords." + user);
      if (password.isBlank()) {
        throw new IllegalStateException("sample.passwords." + user + " must not be empty");
      }
      passwords.put(user, password.matches("\\{\\w+}.+") ? password : "{noop}" + password);
    }
    PasswordEncoder encoder = PasswordEncoderFactories.createDelegatingPasswordEncoder();
    haveDemoPassword = passwords.values().stream().anyMatch(each -> encoder.matches("demo", each));
    if (haveDemoPassword) {
      requireLoopback(environment, "server.address");
      if (environment.getProperty("management.server.port", Integer.class, -1) >= 0) {
        requireLoopback(environment, "management.server.address");
      }
    }
  }

  boolean haveDemoPassword() {
    return haveDemoPassword;
  }

  @Override
  public UserDetails loadUserByUsername(String name) {
    String password = passwords.get(name);
    if (password == null) {
      throw new UsernameNotFoundException("No such user");
    }
    String[] roles =
        name.equals("engineer") ? new String[] {"VIEWER", "ENGINEER"} : new String[] {"VIEWER"};
    return User.withUsername(name).password(password).roles(roles).build();
  }

  private static void requireLoopback(Environment environment, String key) {
    if (!Binder.get(environment)
        .bind(key, InetAddress.class)
        .map(InetAddress::isLoopbackAddress)
        .orElse(false)) {
      throw new IllegalStateException(
          key
              + " must be a loopback address while an account has the demo password. Set sample.passwords.viewer and sample.passwords.engineer.");
    }
  }
}
