package com.datamesh.factcode.adk.shop;

import com.google.adk.tools.Annotations.Schema;
import jakarta.persistence.ElementCollection;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.util.ArrayList;
import java.util.List;
import org.springframework.data.jpa.repository.JpaRepository;

@Entity
public class Purchase {
  @Id public Long id;
  public int total = 100;
  public int refunded;
  @ElementCollection public List<String> notes = new ArrayList<>();

  static Purchase withId(long id) {
    Purchase purchase = new Purchase();
    purchase.id = id;
    return purchase;
  }

  interface Repository extends JpaRepository<Purchase, Long> {
    @Schema(name = "count_refunded")
    long countByRefundedGreaterThan(int amount);
  }
}
