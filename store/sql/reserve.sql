-- Every run of a tree draws on its root's budget, under the root's lock, so together they cannot overspend it.
WITH locked AS MATERIALIZED (
    SELECT id, fence, parent_id, reserved_usd, open_usd, cost_usd, max_cost_usd
    FROM runs WHERE id = ANY(%(lineage)s::uuid[])
    ORDER BY cardinality(ancestors) DESC
    FOR NO KEY UPDATE
), offer AS MATERIALIZED (
    SELECT me.reserved_usd AS had, root.max_cost_usd, root.max_cost_usd - root.cost_usd AS unspent,
        least(
            %(wish)s::numeric(18, 9), root.max_cost_usd - root.cost_usd - root.open_usd + me.reserved_usd
        ) AS amount
    FROM locked me, locked root
    WHERE me.id = %(id)s AND me.fence = %(fence)s AND root.parent_id IS NULL
), granted AS (
    UPDATE runs SET
        open_usd = open_usd + amount - had,
        reserved_usd = CASE WHEN id = %(id)s THEN amount ELSE reserved_usd END
    FROM offer WHERE id = ANY(%(lineage)s::uuid[]) AND amount >= %(need)s
)
SELECT CASE WHEN amount >= %(need)s THEN amount::float8 END AS granted, unspent::float8,
    max_cost_usd::float8 AS "limit"
FROM offer
