CREATE SCHEMA saved_queue;
CREATE TABLE saved_queue.weatherwake_jobs (
    number bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    wake_id text NOT NULL COLLATE pg_catalog."C",
    sequence bigint NOT NULL,
    type text NOT NULL,
    state text NOT NULL COLLATE pg_catalog."C",
    detail text NOT NULL,
    attempts integer NOT NULL,
    unfinished integer NOT NULL,
    accepted_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    due_at timestamp with time zone NOT NULL,
    version bigint NOT NULL,
    body bytea
);
ALTER TABLE saved_queue.weatherwake_jobs ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME saved_queue.weatherwake_jobs_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE saved_queue.weatherwake_migrations (
    component text NOT NULL,
    version integer NOT NULL,
    CONSTRAINT weatherwake_migrations_version_check CHECK ((version >= 0))
);
INSERT INTO saved_queue.weatherwake_jobs OVERRIDING SYSTEM VALUE VALUES (1, 'msg_1', 'wake:w1:2', 'w1', 2, 'wake.met', 'resumed', 'detail 1', 1, 1, '2026-03-02 12:00:00+00', '2026-03-02 12:01:00+00', '2026-03-02 13:00:00+00', 2, '\x7b22726573756d65223a393030373139393235343734303939332c2273657175656e6365223a322c2274797065223a2277616b652e6d6574222c2277616b655f6964223a227731227d');
INSERT INTO saved_queue.weatherwake_jobs OVERRIDING SYSTEM VALUE VALUES (2, 'msg_2', 'wake:w2:2', 'w2', 2, 'wake.met', 'sent', 'detail 2', 2, 1, '2026-03-02 12:00:00+00', '2026-03-02 12:01:00+00', '2026-03-02 13:00:00+00', 4, '\x7b22726573756d65223a393030373139393235343734303939332c2273657175656e6365223a322c2274797065223a2277616b652e6d6574222c2277616b655f6964223a227732227d');
INSERT INTO saved_queue.weatherwake_jobs OVERRIDING SYSTEM VALUE VALUES (3, 'msg_3', 'wake:w3:2', 'w3', 2, 'wake.met', 'skipped', 'detail 3', 3, 1, '2026-03-02 12:00:00+00', '2026-03-02 12:01:00+00', '2026-03-02 13:00:00+00', 6, '\x7b22726573756d65223a393030373139393235343734303939332c2273657175656e6365223a322c2274797065223a2277616b652e6d6574222c2277616b655f6964223a227733227d');
INSERT INTO saved_queue.weatherwake_jobs OVERRIDING SYSTEM VALUE VALUES (4, 'msg_4', 'wake:w4:2', 'w4', 2, 'wake.met', 'undeliverable', 'detail 4', 4, 1, '2026-03-02 12:00:00+00', '2026-03-02 12:01:00+00', '2026-03-02 13:00:00+00', 8, '\x7b22726573756d65223a393030373139393235343734303939332c2273657175656e6365223a322c2274797065223a2277616b652e6d6574222c2277616b655f6964223a227734227d');
INSERT INTO saved_queue.weatherwake_jobs OVERRIDING SYSTEM VALUE VALUES (5, 'msg_5', 'wake:w5:2', 'w5', 2, 'wake.met', 'failed', 'detail 5', 5, 1, '2026-03-02 12:00:00+00', '2026-03-02 12:01:00+00', '2026-03-02 13:00:00+00', 10, '\x7b22726573756d65223a393030373139393235343734303939332c2273657175656e6365223a322c2274797065223a2277616b652e6d6574222c2277616b655f6964223a227735227d');
INSERT INTO saved_queue.weatherwake_jobs OVERRIDING SYSTEM VALUE VALUES (6, 'msg_6', 'wake:w6:2', 'w6', 2, 'wake.met', 'pending', 'detail 6', 6, 1, '2026-03-02 12:00:00+00', '2026-03-02 12:01:00+00', '2026-03-02 13:00:00+00', 12, '\x7b22726573756d65223a393030373139393235343734303939332c2273657175656e6365223a322c2274797065223a2277616b652e6d6574222c2277616b655f6964223a227736227d');
INSERT INTO saved_queue.weatherwake_migrations VALUES ('resume', 1);
SELECT pg_catalog.setval('saved_queue.weatherwake_jobs_number_seq', 6, true);
ALTER TABLE ONLY saved_queue.weatherwake_jobs
    ADD CONSTRAINT weatherwake_jobs_id_key UNIQUE (id);
ALTER TABLE ONLY saved_queue.weatherwake_jobs
    ADD CONSTRAINT weatherwake_jobs_pkey PRIMARY KEY (number);
ALTER TABLE ONLY saved_queue.weatherwake_migrations
    ADD CONSTRAINT weatherwake_migrations_pkey PRIMARY KEY (component);
CREATE INDEX weatherwake_jobs_done ON saved_queue.weatherwake_jobs USING btree (updated_at) WHERE (state <> ALL (ARRAY['pending'::text, 'failed'::text]));
CREATE INDEX weatherwake_jobs_due ON saved_queue.weatherwake_jobs USING btree (due_at) WHERE (state = 'pending'::text);
CREATE UNIQUE INDEX weatherwake_jobs_key ON saved_queue.weatherwake_jobs USING btree (key) WHERE (key <> ''::text);
CREATE INDEX weatherwake_jobs_state ON saved_queue.weatherwake_jobs USING btree (state, number);
CREATE INDEX weatherwake_jobs_wake ON saved_queue.weatherwake_jobs USING btree (wake_id, number);
