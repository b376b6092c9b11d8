package com.datamesh.factcode.sample;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication(proxyBeanMethods = false)
public final class SampleHostApplication {

  private SampleHostApplication() {}

  public static void main(String[] args) {
    SpringApplication.run(SampleHostApplication.class, args);
  }
}
