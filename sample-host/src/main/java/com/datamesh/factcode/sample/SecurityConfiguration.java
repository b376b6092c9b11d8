package com.datamesh.factcode.sample;

import jakarta.servlet.DispatcherType;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Set;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.config.Customizer;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.config.http.SessionCreationPolicy;
import org.springframework.security.web.SecurityFilterChain;
import org.springframework.security.web.firewall.HttpFirewall;
import org.springframework.security.web.firewall.StrictHttpFirewall;

/** HTTP Basic for everything but the health check, and no writes from another site's page. */
@Configuration(proxyBeanMethods = false)
class SecurityConfiguration {

  @Bean
  SecurityFilterChain filterChain(HttpSecurity http) {
    return http.httpBasic(Customizer.withDefaults())
        .sessionManagement(
            sessions -> sessions.sessionCreationPolicy(SessionCreationPolicy.STATELESS))
        // Tokens would burden curl. Browsers say where a request comes from, and that is checked.
        .csrf(csrf -> csrf.disable())
        .authorizeHttpRequests(requests ->
            requests
                .dispatcherTypeMatchers(DispatcherType.ERROR)
                .permitAll()
                .requestMatchers(SecurityConfiguration::isCrossSiteWrite)
                .denyAll()
                .requestMatchers("/actuator/health")
                .permitAll()
                .anyRequest()
                .authenticated())
        .headers(headers ->
            headers.contentSecurityPolicy(
                policy -> policy.policyDirectives("default-src 'self'; img-src data:")))
        .build();
  }

  /** A page could point its own host name at 127.0.0.1 and sign in with the demo password. */
  @Bean
  HttpFirewall firewall(DemoAccounts accounts) {
    StrictHttpFirewall firewall = new StrictHttpFirewall();
    if (accounts.haveDemoPassword()) {
      firewall.setAllowedHostnames(host -> host.matches("localhost|127(\\.\\d+){3}|\\[::1]"));
    }
    return firewall;
  }

  private static boolean isCrossSiteWrite(HttpServletRequest request) {
    if (Set.of("GET", "HEAD").contains(request.getMethod())) {
      return false;
    }
    String site = request.getHeader("Sec-Fetch-Site");
    if (site != null) {
      return !site.equals("same-origin");
    }
    String origin = request.getHeader(HttpHeaders.ORIGIN);
    return origin != null && !origin.endsWith("://" + request.getHeader(HttpHeaders.HOST));
  }
}
