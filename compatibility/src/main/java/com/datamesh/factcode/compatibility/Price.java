package com.datamesh.factcode.compatibility;

import lombok.Value;

/** An argument of the Kotlin host's tool. */
@Value
public class Price {
  long cents;
  String currency;
}
