-- lease_id names the lease of the request that wrote the message. A request replaces only its own messages.
alter table message add column lease_id varchar(36);
