<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>weft-collectives</artifactId>
  <name>Weft collectives</name>
  <description>Groups of ranks, and collective operations among them.</description>

  <properties>
    <!-- The order of some enums is part of the protocol between ranks, and a test pins it. -->
    <weft.errorprone.options>-Xep:EnumOrdinal:OFF</weft.errorprone.options>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
      <type>test-jar</type>
    </dependency>
  </dependencies>
</project>
