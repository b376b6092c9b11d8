package com.datamesh.factcode.adk.shop;

@SuppressWarnings("serial")
final class RefundTooLargeException extends IllegalStateException {
  private final int total;

  RefundTooLargeException(int total) {
    super("secret");
    this.total = total;
  }

  int total() {
    return total;
  }
}
