package com.datamesh.factcode.adk.autoconfigure;

import jakarta.validation.Constraint;
import jakarta.validation.ConstraintValidator;
import jakarta.validation.ConstraintValidatorContext;
import jakarta.validation.Payload;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.jspecify.annotations.Nullable;
import org.springframework.util.unit.DataSize;

/** A size from one byte to a maximum. Bean Validation has no constraint for {@link DataSize}. */
@Target(ElementType.FIELD)
@Retention(RetentionPolicy.RUNTIME)
@Constraint(validatedBy = DataSizeRange.Validator.class)
@interface DataSizeRange {

  long maxKilobytes();

  String message();

  Class<?>[] groups() default {};

  Class<? extends Payload>[] payload() default {};

  final class Validator implements ConstraintValidator<DataSizeRange, DataSize> {
    private long maxBytes;

    @Override
    public void initialize(DataSizeRange range) {
      maxBytes = DataSize.ofKilobytes(range.maxKilobytes()).toBytes();
    }

    @Override
    public boolean isValid(@Nullable DataSize size, ConstraintValidatorContext context) {
      return size == null || (size.toBytes() >= 1 && size.toBytes() <= maxBytes);
    }
  }
}
