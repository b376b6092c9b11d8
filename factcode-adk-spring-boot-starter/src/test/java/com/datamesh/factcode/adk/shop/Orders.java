package com.datamesh.factcode.adk.shop;

import com.google.adk.tools.Annotations.Schema;
import jakarta.validation.Valid;
import jakarta.validation.constraints.Max;
import jakarta.validation.constraints.NotBlank;
import jakarta.validation.constraints.NotEmpty;
import jakarta.validation.constraints.Pattern;
import jakarta.validation.constraints.Positive;
import jakarta.validation.constraints.Size;
import java.util.List;
import org.springframework.ai.tool.annotation.Tool;
import org.springframework.security.access.prepost.PreAuthorize;
import org.springframework.transaction.annotation.Transactional;

/**
 * A service behind a class-based proxy. Each method has both annotations, for each way to offer it.
 */
@Transactional
public class Orders {
  public record Line(
      @NotBlank @Size(max = 8) @Pattern(regexp = "[A-Z]+") String part, @Positive int count) {}

  private final Purchase.Repository purchases;

  Orders(Purchase.Repository purchases) {
    this.purchases = purchases;
  }

  @Schema
  @Tool
  @PreAuthorize("hasRole('CLERK')")
  public int refund(long id, @Max(value = 500, message = "needs a manager") int amount) {
    Purchase purchase =
        purchases.findById(id).orElseThrow(() -> new IllegalStateException("secret"));
    purchase.refunded += amount;
    if (purchase.refunded > purchase.total) {
      throw new RefundTooLargeException(purchase.total);
    }
    return purchase.refunded;
  }

  @Schema
  @Tool
  public Purchase close(long id) {
    Purchase purchase = purchases.findById(id).orElseThrow();
    purchase.refunded = purchase.total;
    return purchase;
  }

  @Schema
  @Tool
  public List<Line> order(@NotEmpty List<@Valid Line> lines) {
    return lines;
  }
}
