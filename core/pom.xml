<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>weft-core</artifactId>
  <name>Weft core</name>
  <description>Weft's API, protocols and transports. It has no runtime dependency.</description>

  <properties>
    <!-- Lanes, links, tokens and kinds have no equality but identity. -->
    <weft.errorprone.options>-Xep:ReferenceEquality:OFF</weft.errorprone.options>
    <weft.skip.native>false</weft.skip.native>
    <weft.skip.portable>true</weft.skip.portable>
  </properties>

  <dependencies>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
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
              <includes>
                <include>dev.weft.conformance.*Test</include>
                <include>dev.weft.multilane.ResumeTest</include>
                <include>dev.weft.ChannelWatchTest</include>
                <include>dev.weft.LocalAddressTest</include>
                <include>dev.weft.PlainSocketTest</include>
                <include>dev.weft.WaitsTest</include>
                <include>dev.weft.WorkerGroupTest</include>
                <include>dev.weft.WorkerThreadTest</include>
                <include>dev.weft.internal.memory.AllocatorTest</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <!-- Other modules run the conformance suites on their own transports. -->
            <id>test-jar</id>
            <goals>
              <goal>test-jar</goal>
            </goals>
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
