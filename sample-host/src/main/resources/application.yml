server:
  address: 127.0.0.1
  port: 8080

sample:
  tool-timeout: 10s
  # Plain, or encoded as Spring Security writes it: {bcrypt}...
  passwords:
    viewer: demo
    engineer: demo

spring:
  application.name: sample-host
  datasource:
    # By default H2 would lose the last half second of commits in a crash, and would hardly shrink its file at a shutdown.
    url: jdbc:h2:file:./data/sample;WRITE_DELAY=0;DEFRAG_ALWAYS=TRUE;DB_CLOSE_ON_EXIT=FALSE
    hikari.connection-timeout: 5000
  # Nothing interrupts a tool, so its SQL statements need their own timeout.
  jdbc.template.query-timeout: 20s
  # The invocation has its own deadline.
  mvc.async.request-timeout: -1
  # Each question gets a thread at once, also during a shutdown, because a queued question could not be cancelled.
  task.execution:
    pool.queue-capacity: 0
    shutdown.await-termination: true
    shutdown.await-termination-period: 5s
    propagate-context: true

management:
  endpoints.web.exposure.include: health,metrics

---
spring.config.activate.on-profile: openai
sample.gateway:
  provider: openai
  url: https://api.openai.com/v1
  api-key: ${OPENAI_API_KEY:}

---
spring.config.activate.on-profile: openai-responses
sample.gateway:
  provider: openai-responses
  url: https://api.openai.com/v1
  api-key: ${OPENAI_API_KEY:}

---
spring.config.activate.on-profile: anthropic
sample.gateway:
  provider: anthropic
  url: https://api.anthropic.com
  api-key: ${ANTHROPIC_API_KEY:}
