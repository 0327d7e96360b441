-- A store as 0.2.0 wrote it.
BEGIN TRANSACTION;
CREATE TABLE identity_versions (
    serial INTEGER PRIMARY KEY,
    version_id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    customer_id TEXT,
    user_id TEXT,
    block_key TEXT NOT NULL,
    status TEXT NOT NULL,
    parent_version_id TEXT,
    proposer_agent_id TEXT,
    consenter_user_id TEXT,
    date_created TEXT NOT NULL,
    date_updated TEXT NOT NULL,
    content_hash TEXT NOT NULL,
    rationale TEXT,
    content TEXT NOT NULL
);
INSERT INTO "identity_versions" VALUES(1,'254f1dca-3b55-4e1d-8168-86eb691a8bbb','agent',NULL,NULL,'presence','active',NULL,NULL,NULL,'2027-01-04T16:24:43.597708+00:00','2027-01-04T16:24:43.597708+00:00','2b4b2eadf7b2aece598d2f2ad4637361614a738a7cdf1a457d8b46db072184d5',NULL,'calm');
INSERT INTO "identity_versions" VALUES(2,'6e261a55-b294-481a-9266-5c5b718f240f','agent',NULL,NULL,'presence','proposed','254f1dca-3b55-4e1d-8168-86eb691a8bbb','agent',NULL,'2027-01-04T16:24:43.638095+00:00','2027-01-04T16:24:43.638095+00:00','37fa0a94a0b1dbdda6e1a98104c72539bbf9a04fe21facba6ccb76a5eadec10c','why','warm é');
CREATE UNIQUE INDEX one_active
    ON identity_versions (agent_id, ifnull(customer_id, 0), ifnull(user_id, 0), block_key) WHERE status = 'active';
CREATE INDEX by_scope ON identity_versions (agent_id, customer_id, user_id, block_key, status);
CREATE INDEX pending ON identity_versions (agent_id, user_id) WHERE status = 'proposed';
COMMIT;
