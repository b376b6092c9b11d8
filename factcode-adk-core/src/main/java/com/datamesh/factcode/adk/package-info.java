/**
 * The adapter between ADK and a host's model gateway. Start at {@link
 * com.datamesh.factcode.adk.FactCodeLlm}.
 *
 * <p>The packages under {@code internal} are not API, and can change in any release.
 */
@NullMarked
package com.datamesh.factcode.adk;

import org.jspecify.annotations.NullMarked;
