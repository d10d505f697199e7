UPDATE items i SET status = o.status, result = o.result, error = o.error
FROM json_to_recordset(%(outcomes)s::json) AS o(number int, status text, result json, error json)
WHERE i.run_id = %(run_id)s AND i.number = o.number AND i.review IS NULL
