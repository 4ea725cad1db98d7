<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.weft</groupId>
    <artifactId>weft-parent</artifactId>
    <version>1.0.0</version>
  </parent>

  <artifactId>weft-jucx</artifactId>
  <name>Weft for JUCX</name>
  <description>The API of org.openucx:jucx on Weft, with no native library.</description>

  <properties>
    <jucx.version>1.18.0</jucx.version>
    <!-- Its classes have the same names as ours, so it is never a dependency. -->
    <jucx.jar>${project.build.directory}/original/jucx-${jucx.version}.jar</jucx.jar>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.weft</groupId>
      <artifactId>weft-core</artifactId>
    </dependency>
  </dependencies>

  <profiles>
    <profile>
      <!-- On, unless -Dquick is given. -->
      <id>compatibility</id>
      <activation>
        <property>
          <name>!quick</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-dependency-plugin</artifactId>
            <executions>
              <execution>
                <id>original</id>
                <phase>generate-test-resources</phase>
                <goals>
                  <goal>copy</goal>
                </goals>
                <configuration>
                  <artifactItems>
                    <artifactItem>
                      <groupId>org.openucx</groupId>
                      <artifactId>jucx</artifactId>
                      <version>${jucx.version}</version>
                    </artifactItem>
                  </artifactItems>
                  <outputDirectory>${project.build.directory}/original</outputDirectory>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <systemPropertyVariables>
                <jucx.jar>${jucx.jar}</jucx.jar>
              </systemPropertyVariables>
            </configuration>
          </plugin>
          <plugin>
            <groupId>com.github.siom79.japicmp</groupId>
            <artifactId>japicmp-maven-plugin</artifactId>
            <version>0.27.0</version>
            <executions>
              <execution>
                <phase>verify</phase>
                <goals>
                  <goal>cmp</goal>
                </goals>
                <configuration>
                  <oldVersion>
                    <file>
                      <path>${jucx.jar}</path>
                    </file>
                  </oldVersion>
                  <parameter>
                    <accessModifier>protected</accessModifier>
                    <onlyModified>true</onlyModified>
                    <breakBuildOnBinaryIncompatibleModifications>true</breakBuildOnBinaryIncompatibleModifications>
                    <breakBuildOnSourceIncompatibleModifications>true</breakBuildOnSourceIncompatibleModifications>
                    <excludes>
                      <exclude>org.openucx.jucx.examples</exclude>
                      <exclude>org.openucx.jucx.NativeLibs</exclude>
                    </excludes>
                  </parameter>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
    <profile>
      <id>all</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <configuration>
              <jvm>${project.basedir}/../interop/src/test/private-network/bin/java</jvm>
              <environmentVariables>
                <TESTED_JAVA>${java.home}/bin/java</TESTED_JAVA>
              </environmentVariables>
            </configuration>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
