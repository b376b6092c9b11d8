package com.datamesh.factcode.adk.message;

import com.fasterxml.jackson.annotation.JacksonAnnotationsInside;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/** Makes a host's own mapper write a type in the conversation format, and read it back exactly. */
@Retention(RetentionPolicy.RUNTIME)
@JacksonAnnotationsInside
@com.fasterxml.jackson.databind.annotation.JsonSerialize(using = ForJackson2.Writer.class)
@com.fasterxml.jackson.databind.annotation.JsonDeserialize(using = ForJackson2.Reader.class)
@tools.jackson.databind.annotation.JsonSerialize(using = ForJackson3.Writer.class)
@tools.jackson.databind.annotation.JsonDeserialize(using = ForJackson3.Reader.class)
@interface ConversationJson {}
