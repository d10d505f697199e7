-- Read by `postgres --single`, which takes one statement a line.
CREATE ROLE datamill LOGIN NOSUPERUSER NOBYPASSRLS NOCREATEROLE NOCREATEDB;
CREATE DATABASE datamill OWNER datamill STRATEGY FILE_COPY;
