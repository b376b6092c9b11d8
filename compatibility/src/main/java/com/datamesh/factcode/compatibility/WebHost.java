package com.datamesh.factcode.compatibility;

import com.datamesh.factcode.adk.CompletionTransport;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestHeader;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** With the starter added, a browser still gets JSON and the JDK's HTTP client still sends it. */
@EnableAutoConfiguration
@RestController
public class WebHost {

  @Bean
  CompletionTransport transport() {
    return PlainHost.transport();
  }

  @PostMapping("/")
  Map<String, String> echo(
      @RequestHeader("User-Agent") String client, @RequestHeader("Content-Type") String type) {
    return Map.of("sent", type + " by " + client);
  }

  public static void main(String[] args) {
    try (ConfigurableApplicationContext host =
        SpringApplication.run(WebHost.class, "--server.address=127.0.0.1", "--server.port=0")) {
      String body =
          RestClient.create(
                  "http://localhost:" + host.getEnvironment().getProperty("local.server.port"))
              .post()
              .header("Accept", "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8")
              .body(Map.of("a", 1))
              .retrieve()
              .body(String.class);
      boolean unchanged =
          String.valueOf(body).startsWith("{\"sent\":\"application/json by Java-http-client");
      System.out.println(unchanged ? "Unchanged" : body);
    }
  }
}
