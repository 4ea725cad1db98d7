<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>weft-examples</artifactId>
  <name>Weft examples</name>
  <description>Short programs to copy. A test runs each.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <weft.skip.native>false</weft.skip.native>
    <weft.skip.portable>true</weft.skip.portable>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-collectives</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <execution>
            <id>default-test</id>
            <configuration>
              <skip>${weft.skip.native}</skip>
            </configuration>
          </execution>
          <execution>
            <id>portable</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <skip>${weft.skip.portable}</skip>
              <argLine>--illegal-native-access=deny ${weft.test.jvm.options}</argLine>
              <reportNameSuffix>portable</reportNameSuffix>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>all</id>
      <properties>
        <weft.skip.portable>false</weft.skip.portable>
      </properties>
    </profile>
    <profile>
      <!-- A test that -Dtest names may not apply to the portable path, so that takes -Pportable. -->
      <id>named-tests</id>
      <activation>
        <property>
          <name>test</name>
        </property>
      </activation>
      <properties>
        <weft.skip.portable>true</weft.skip.portable>
      </properties>
    </profile>
    <profile>
      <!-- Off Linux, or with -Pportable, only the portable path's tests run. -->
      <id>portable</id>
      <activation>
        <os>
          <name>!Linux</name>
        </os>
      </activation>
      <properties>
        <weft.skip.native>true</weft.skip.native>
        <weft.skip.portable>false</weft.skip.portable>
      </properties>
    </profile>
  </profiles>
</project>
